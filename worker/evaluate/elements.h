/* worker/evaluate/elements.h: an array as JSON, at a cost that follows how varied it is. */
#ifndef TL_WORKER_EVALUATE_ELEMENTS_H
#define TL_WORKER_EVALUATE_ELEMENTS_H
#include "worker/evaluate/leaf.h"

struct element_row {
    guint64 count, first_bit, stride;
    cJSON *(*decode)(struct decoder *decoder, const void *type, guint64 bit);
    const void *type;
};

/* The array as text. With the decoding's `runs`, {"...": N} follows an element that stands for N
 * equal ones. */
cJSON *decode_elements(struct decoder *decoder, const struct element_row *row);
#endif
