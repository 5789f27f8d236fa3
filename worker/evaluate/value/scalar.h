/* worker/evaluate/value/scalar.h: numbers and text as JSON. */
#ifndef TL_WORKER_EVALUATE_VALUE_SCALAR_H
#define TL_WORKER_EVALUATE_VALUE_SCALAR_H
#include "common/json.h"
#include "worker/evaluate/value/image.h"

/* New: an integer constant of any width, in decimal. */
char *integer_digits(const struct target_machine *target, LLVMValueRef integer, bool is_signed);

/* The shortest decimal that reads back as the same number; a string for NaN and the infinities.
 * Sets `rounded` when a double cannot hold the number. */
cJSON *real_json(LLVMValueRef real, bool *rounded);

enum text_test {
    TEXT_ANY,        /* a string literal */
    TEXT_PRINTABLE,  /* an array of characters */
    TEXT_TERMINATED, /* an array of bytes: it must also end in a NUL, and not be tiny */
};

/* The `count` characters of `width` bytes at `offset` as a string, without trailing NULs. NULL when
 * they are not text. */
cJSON *text_json(const struct image *image, guint64 offset, guint64 count, unsigned width,
                 enum text_test test);
#endif
