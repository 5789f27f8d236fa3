/* worker/llvm/scan/lowered.h: a symbol's IR type as nodes, for where debug info does not describe a
 * declaration.
 *
 * `struct big f(long, struct pair)` is lowered to `void (void *, i64, i64, double)`. An aggregate
 * that stays whole is a basic type without an encoding. */
#ifndef TL_WORKER_LLVM_SCAN_LOWERED_H
#define TL_WORKER_LLVM_SCAN_LOWERED_H
#include "worker/llvm/scan/scan.h"

typedef struct lowering {
    struct scan *scan;
    GHashTable *nodes;    /* by LLVMTypeRef */
    GHashTable *pointees; /* Rust only: the record that a value points to */
} lowering;

struct lowering lowering_of(struct scan *scan);
void lowering_clear(struct lowering *lowering);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(lowering, lowering_clear)

/* Of a function or a variable. A declaration without a prototype gets what its calls pass. */
struct type_node *lowered_type(struct lowering *lowering, LLVMValueRef global);

/* The enum symbol_flag that say what its module does with a declaration. */
unsigned declaration_flags(LLVMValueRef global);
#endif
