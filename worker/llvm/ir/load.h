/* worker/llvm/ir/load.h: from bytes to a verified module. */
#ifndef TL_WORKER_LLVM_IR_LOAD_H
#define TL_WORKER_LLVM_IR_LOAD_H
#include <stdbool.h>

#include "model/tasks.h"
#include "worker/llvm/ir/context.h"

struct ir_loaded {
    LLVMModuleRef module; /* the context owns it */
    char *warning;        /* for g_free(); NULL when all is well */
    bool rewritten;       /* the input was not this module's bitcode */
    bool stripped;        /* of its debug info */
};

/* Parses and verifies bitcode or text IR. Invalid debug info is dropped, with a warning. */
bool ir_load(struct ir_context *context, GBytes *input, struct ir_loaded *loaded, GError **error);

/* New: every struct problem of the input. ir_load() reports the first that matters. */
GPtrArray *ir_examine(struct ir_context *context, GBytes *input, struct ir_loaded *loaded);

/* Reads a bitcode file that has been verified before, such as the index's own copy. */
LLVMModuleRef ir_load_trusted(struct ir_context *context, const char *path, GError **error);

LLVMModuleRef ir_load_kept(struct ir_context *context, const struct kept_module *module,
                           GError **error);

GBytes *ir_write_bitcode(LLVMModuleRef module);
#endif
