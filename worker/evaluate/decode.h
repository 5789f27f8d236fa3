/* worker/evaluate/decode.h: an object's bytes as JSON in the shape of its type. */
#ifndef TL_WORKER_EVALUATE_DECODE_H
#define TL_WORKER_EVALUATE_DECODE_H
#include "common/json.h"
#include "worker/evaluate/startup/memory.h"

/* What the decoding of all globals of a request shares. */
struct decoding {
    struct memory *memory;
    GHashTable *definers; /* a record's key -> the struct unit that defines it */
    GHashTable *missing; /* gets the keys of records that are only declared, and not in the above */
    GPtrArray *notes;    /* gets new strings */
    bool runs;           /* many equal elements in a row are given once */
};

struct decoded {
    cJSON *value;
    cJSON *enumerators;  /* by the path of each enum in the value, such as ".modes[2]" */
    const char *blocker; /* the first reason that a part is null for lack of knowledge */
};

/* Without `type`, which may be NULL, the value takes the shape of `ir_type`. That may be NULL too
 * when there is a `type`. */
struct decoded decode(struct decoding *decoding, const struct image *image, struct type_node *type,
                      LLVMTypeRef ir_type);

/* Adds a note, unless it is there. */
void decoding_note(struct decoding *decoding, const char *format, ...) G_GNUC_PRINTF(2, 3);
#endif
