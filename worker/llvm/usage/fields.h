/* worker/llvm/usage/fields.h: chooses the places of a pointer that count, and records the fields
 * that the model's descent finds there. */
#ifndef TL_WORKER_LLVM_USAGE_FIELDS_H
#define TL_WORKER_LLVM_USAGE_FIELDS_H
#include "worker/llvm/usage/place.h"
#include "worker/llvm/usage/recorder.h"

/* One read, write or taking of an address. */
struct touch {
    const struct site *site;
    enum access_kind kind;
    unsigned flags;     /* enum access_flag */
    gint64 size;        /* bits; UNKNOWN for an address, or a copy of unknown length */
    guint64 bits;       /* of the first 64, those that matter, in the order of memory */
    LLVMTypeRef scalar; /* what is loaded or stored; NULL for a copy, a fill or an address */
    const struct type_node *wanted; /* what an address is meant to point to; may be NULL */
};

/* Records the fields that `touch` reaches through a pointer with these places. */
void fields_record(struct recorder *recorder, const struct places *places,
                   const struct touch *touch);
#endif
