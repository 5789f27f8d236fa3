/* daemon/ir/load.h: from bytes to a verified module. */
#ifndef TL_DAEMON_IR_LOAD_H
#define TL_DAEMON_IR_LOAD_H
#include <stdbool.h>

#include "daemon/ir/context.h"

struct ir_loaded {
    LLVMModuleRef module; /* the context owns it */
    char *warning;        /* for g_free(); NULL when all is well */
    bool rewritten;       /* the input was not this module's bitcode */
};

/* Parses and verifies bitcode or text IR. Invalid debug info is dropped, with a warning. */
bool ir_load(struct ir_context *context, GBytes *input, struct ir_loaded *loaded, GError **error);

GBytes *ir_write_bitcode(LLVMModuleRef module);
#endif
