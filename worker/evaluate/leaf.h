/* worker/evaluate/leaf.h: the state of one value's decoding, and its numbers and addresses. */
#ifndef TL_WORKER_EVALUATE_LEAF_H
#define TL_WORKER_EVALUATE_LEAF_H
#include "worker/evaluate/decode.h"

/* Nested unions, or arrays of empty structs, have more parts than bytes. */
enum { MOST_PARTS = 1 << 22 };

struct decoder {
    struct decoding *shared;
    const struct target_machine *target;
    const struct image *image;
    LLVMTypeRef ir_type;
    GString *path;
    struct decoded result;
    int depth, parts;
    int unions; /* how many are around the part at hand */
};

/* Each notes why a part is not known, and gives null. */
cJSON *decoder_unknown(struct decoder *decoder, const char *blocker);
cJSON *decoder_outside(struct decoder *decoder);

bool decoder_holds_bits(const struct decoder *decoder, guint64 bit, guint64 bits);

/* An integer, or an address that is stored as one. */
struct known_value decoder_read_integer(struct decoder *decoder, guint64 bit, unsigned bits);

/* `type` is bare, and neither a record nor an array. `field_bits` is 0 but for a bit-field. */
cJSON *decode_leaf(struct decoder *decoder, struct type_node *type, guint64 bit,
                   unsigned field_bits);
cJSON *decode_ir_leaf(struct decoder *decoder, LLVMTypeRef type, guint64 offset);
#endif
