/* worker/llvm/scan/debug_view.h: the source types and names of one module, as a scan sees them. */
#ifndef TL_WORKER_LLVM_SCAN_DEBUG_VIEW_H
#define TL_WORKER_LLVM_SCAN_DEBUG_VIEW_H
#include "worker/llvm/scan/source.h"

typedef struct debug_view {
    struct scan scan;
    struct batch_memory memory;
    char *folder;
} debug_view;

/* `path` is where the module was added from. */
struct debug_view *debug_view_new(LLVMModuleRef module, const char *path);

/* A view that serves only to name functions and files, which needs no walk over the types. */
struct debug_view *debug_view_of_names(LLVMModuleRef module, const char *path);

void debug_view_free(struct debug_view *view);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(debug_view, debug_view_free)

/* The module's definition of the record with this key, or NULL. */
struct type_node *debug_view_definition(struct debug_view *view, hash_id key);

/* The DIGlobalVariable that describes a global variable, or NULL. */
di_node debug_variable_of(LLVMValueRef global);
#endif
