/* worker/llvm/scan/discover.h: the first walk over a module, which finds its types, functions and
 * variables wherever they hide. */
#ifndef TL_WORKER_LLVM_SCAN_DISCOVER_H
#define TL_WORKER_LLVM_SCAN_DISCOVER_H
#include "worker/llvm/scan/source.h"

/* What the debug info says a value is. */
struct binding {
    LLVMValueRef value;
    LLVMValueRef function; /* whose code says so; NULL for a global variable's own description */
    struct source_variable *variable;
    LLVMMetadataRef location;
    const struct di_expression *meaning;
    bool in_memory;                /* `value` is the variable's address, not its value */
    const struct binding *earlier; /* of the same value; linked by whoever indexes them */
};

/* Also decides `scan->optimized`. */
void discover_module(struct scan *scan);

/* Ties IR structs to the types of the variables and results that have them. Needs type names. */
void discover_ties(struct scan *scan);
#endif
