/* daemon/ir/opcode.h: instructions by the names that text IR gives them. Does not call LLVM. */
#ifndef TL_DAEMON_IR_OPCODE_H
#define TL_DAEMON_IR_OPCODE_H
#include <glib.h>
#include <llvm-c/Core.h>

enum { OPCODE_LIMIT = 128 }; /* above every LLVMOpcode */

const char *opcode_name(LLVMOpcode opcode);

/* 0 when there is no such instruction. */
LLVMOpcode opcode_named(const char *name);

/* New: the names near `word`, as suggest() gives them. */
GPtrArray *opcode_suggest(const char *word);
#endif
