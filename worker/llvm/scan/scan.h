/* worker/llvm/scan/scan.h: the state of one module's scan, which the files of this folder share.
 *
 * A scan has three steps. discover.c finds every type, function and variable; identity.c names and
 * hashes the types; then the types, IR types, usage and symbols are written as facts. */
#ifndef TL_WORKER_LLVM_SCAN_SCAN_H
#define TL_WORKER_LLVM_SCAN_SCAN_H
#include <llvm-c/Target.h>

#include "model/module.h"
#include "model/types.h"
#include "worker/llvm/ir/debug.h"

/* Chains of types, scopes or members longer than this come only from damaged input. */
enum { DEEPEST_TYPE = 256 };

/* What a worker carries from one module to the next of the same batch. */
struct scan_memory {
    GHashTable *sent;  /* ids of the shared records that the writer has been given */
    GHashTable *paths; /* resolved, by their spelling */
};

struct source_file {
    hash_id id;
    const char *path;
    guint32 position; /* in USAGE_FILES; 0 until a usage record needs it */
};

struct scan {
    LLVMContextRef context;
    LLVMModuleRef module;
    LLVMTargetDataRef layout;
    const char *folder; /* against which a relative compilation directory is taken */
    struct scan_memory *memory;
    bool optimized, is_rust;
    int depth; /* of the recursion that hashes types */

    GPtrArray *allocations;
    GHashTable *files;  /* DIFile -> struct source_file */
    GHashTable *nodes;  /* debug-info node -> what was made of it */
    GHashTable *scopes; /* DIScope -> struct scope */
    GPtrArray *pending; /* nodes found and not yet read */
    GArray *members_being_read;
    GPtrArray *types;            /* struct source_type: the records, enums and typedefs */
    GPtrArray *functions;        /* struct source_function */
    GPtrArray *variables;        /* struct source_variable */
    size_t global_binding_count; /* they come first in `bindings` */
    GArray *bindings;            /* struct binding, in the order of the code */
    GHashTable *expressions;     /* DIExpression -> struct di_expression */
    GHashTable *records_by_name; /* IR name or C++ identifier -> GSList of struct source_type */
    GHashTable *ir_structs;      /* LLVMTypeRef -> struct ir_struct */
    GPtrArray *ir_struct_list;
    GHashTable *seen_constants;

    struct pack_builder shared;
    GArray *items;
};

void scan_memory_init(struct scan_memory *memory);
void scan_memory_clear(struct scan_memory *memory);

/* `folder` and `memory` must outlive the scan. */
void scan_open(struct scan *scan, LLVMModuleRef module, const char *folder,
               struct scan_memory *memory);
void scan_close(struct scan *scan);

/* Zeroed memory and strings that live as long as the scan. */
void *scan_allocate(struct scan *scan, size_t size);
const char *scan_keep(struct scan *scan, char *taken);
#define SCAN_NEW(scan, type, count) ((type *)scan_allocate(scan, sizeof(type) * (count)))

/* True once for each id in a batch: the caller then adds the record to `scan->shared`. */
bool scan_first_sending(struct scan *scan, hash_id id);

/* Makes the module a holder of `item`, and returns scan_first_sending(). */
bool scan_hold(struct scan *scan, hash_id item);

/* NULL when there is no file. A file is held by each module that asks for it. */
struct source_file *scan_file(struct scan *scan, LLVMMetadataRef file);
#endif
