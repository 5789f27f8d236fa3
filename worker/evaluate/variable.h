/* worker/evaluate/variable.h: a source variable, and what the optimiser has left of it.
 *
 * It may have been split into one global for each field, shrunk to a flag that selects between two
 * values, or replaced with a constant in the debug info. */
#ifndef TL_WORKER_EVALUATE_VARIABLE_H
#define TL_WORKER_EVALUATE_VARIABLE_H
#include "worker/evaluate/startup/memory.h"

struct variable_piece {
    LLVMValueRef global; /* NULL for a constant */
    di_node expression;  /* NULL without debug info */
};

struct variable {
    struct unit *unit;
    di_node node;        /* NULL without debug info */
    LLVMValueRef global; /* the first piece's */
    LLVMValueRef alias;  /* by which it was asked for, or NULL */
    GArray *pieces;
};

/* An empty GArray that owns its struct variable. */
GArray *variables_new(void);

/* Each appends what is not in the list yet. The unit has been read. */
void variables_add_symbol(GArray *variables, struct unit *unit, const char *symbol);
void variables_add_named(GArray *variables, struct units *units, struct unit *unit,
                         const char *name);

/* Whether one global holds it just as the source declares it. */
bool variable_is_whole(const struct variable *variable);

/* New: its `size` bytes, put together from the pieces as they are in `memory`. May be NULL. */
struct image *variable_assemble(const struct variable *variable, struct memory *memory,
                                guint64 size);
#endif
