/* worker/llvm/ir/context.h: an LLVMContext that reports errors instead of exiting. Workers only. */
#ifndef TL_WORKER_LLVM_IR_CONTEXT_H
#define TL_WORKER_LLVM_IR_CONTEXT_H
#include <glib.h>
#include <llvm-c/Core.h>
#include <stdbool.h>

typedef struct ir_context {
    LLVMContextRef llvm;
    GString *errors; /* what LLVM has reported, one error a line */
} ir_context;

/* Call once in a process, before anything else of LLVM. `fatal` must not return. */
void ir_initialize(void (*fatal)(const char *message));

struct ir_context *ir_context_new(void);
/* Frees the context's modules too. */
void ir_context_free(struct ir_context *context);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ir_context, ir_context_free)

/* Turns one of LLVM's messages into a string for g_free(). */
char *ir_take_message(char *message);
#endif
