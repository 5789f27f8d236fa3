/* worker/llvm/scan/scan.h: the state of one module's scan, which the files of this folder share.
 *
 * A scan has three steps. discover.c finds every type, function and variable, and source.c reads
 * them into the graph; the model names and hashes the types; then the types, IR types, usage and
 * symbols are written as facts. */
#ifndef TL_WORKER_LLVM_SCAN_SCAN_H
#define TL_WORKER_LLVM_SCAN_SCAN_H
#include <llvm-c/Target.h>

#include "model/graph/builder.h"
#include "model/graph/identity.h"
#include "worker/llvm/ir/debug.h"

struct scan {
    LLVMContextRef context;
    LLVMModuleRef module;
    LLVMTargetDataRef layout;
    bool optimized;
    struct type_graph *graph; /* which also owns the other structs that a scan makes */
    struct module_builder builder;

    GHashTable *files;  /* DIFile -> struct source_file */
    GHashTable *nodes;  /* debug-info node -> what was made of it */
    GHashTable *scopes; /* DIScope -> struct scope */
    GPtrArray *pending; /* nodes found and not yet read */
    GArray *members_being_read;
    GPtrArray *functions;        /* struct source_function */
    GPtrArray *variables;        /* struct source_variable */
    GPtrArray *template_values;  /* the constants that are arguments of templates */
    size_t global_binding_count; /* they come first in `bindings` */
    GArray *bindings;            /* struct binding, in the order of the code */
    GHashTable *expressions;     /* DIExpression -> struct di_expression */

    GHashTable *ir_structs; /* LLVMTypeRef -> struct ir_struct */
    GPtrArray *ir_struct_list;
    GHashTable *seen_constants;
    GHashTable
        *fixed_objects; /* a constant address -> the IR struct whose members code selects there */
};

/* `folder` and `memory` must outlive the scan. */
void scan_open(struct scan *scan, LLVMModuleRef module, const char *folder,
               struct batch_memory *memory);
void scan_close(struct scan *scan);

/* NULL when there is no file. */
struct source_file *scan_file_unheld(struct scan *scan, di_node file);
/* The same with its path. A file is held by each module that asks for it so. */
struct source_file *scan_file(struct scan *scan, di_node file);
#endif
