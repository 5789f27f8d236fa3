/* worker/evaluate/startup/units.h: the program's modules, each read when it is first needed.
 *
 * A reference leads to the definition that the linker would pick. So start-up code runs as in the
 * linked program, while the cost depends only on the modules that it reaches. */
#ifndef TL_WORKER_EVALUATE_STARTUP_UNITS_H
#define TL_WORKER_EVALUATE_STARTUP_UNITS_H
#include "model/symbols.h"
#include "worker/llvm/ir/bridge.h"
#include "worker/llvm/ir/context.h"
#include "worker/llvm/scan/debug_view.h"

struct unit {
    const char *path, *bitcode;
    bool starts;
    LLVMModuleRef module;
    struct debug_view *debug;
    GHashTable *pieces,
        *listed; /* variable.c's: each variable's storage, and those that it has listed */
};

typedef struct units {
    struct ir_context *context;
    GArray *all;           /* struct unit, in link order */
    GHashTable *by_module; /* those that have been read */
    struct symbol_table *symbols;
    GError *error; /* why a module could not be read */
} units;

/* Borrows `descriptions`, its struct program_unit. */
struct units *units_new(const GArray *descriptions);
void units_free(struct units *units);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(units, units_free)

struct unit *unit_at(struct units *units, guint position);

/* NULL for a global that is in no unit. */
struct unit *unit_of(struct units *units, LLVMValueRef global);

/* Both give NULL, and set `units->error`, when the module cannot be read. */
LLVMModuleRef unit_module(struct units *units, struct unit *unit);
struct debug_view *unit_debug(struct units *units, struct unit *unit);

/* The definition of a global, function or alias; a declaration when there is none, or several. */
LLVMValueRef units_resolve(struct units *units, LLVMValueRef global);

bool units_disagree_on(struct units *units, const char *symbol);
#endif
