#include "worker/llvm/ir/context.h"

#include <llvm-c/ErrorHandling.h>
#include <llvm-c/Support.h>

void ir_initialize(void (*fatal)(const char *message))
{
    /* Otherwise the readers verify by themselves: they abort on bad code, and drop bad debug info.
     */
    const char *options[] = {"typelink-worker", "-disable-auto-upgrade-debug-info"};
    LLVMParseCommandLineOptions(G_N_ELEMENTS(options), options, "");
    LLVMInstallFatalErrorHandler(fatal);
}

static void note_diagnostic(LLVMDiagnosticInfoRef diagnostic, void *data)
{
    GString *errors = data;
    if (LLVMGetDiagInfoSeverity(diagnostic) != LLVMDSError)
        return;
    g_autofree char *text = ir_take_message(LLVMGetDiagInfoDescription(diagnostic));
    g_string_append_printf(errors, "%s%s", errors->len ? "\n" : "", text);
}

struct ir_context *ir_context_new(void)
{
    struct ir_context *context = g_new0(struct ir_context, 1);
    context->llvm = LLVMContextCreate();
    context->errors = g_string_new(NULL);
    LLVMContextSetDiagnosticHandler(context->llvm, note_diagnostic, context->errors);
    return context;
}

void ir_context_free(struct ir_context *context)
{
    LLVMContextDispose(context->llvm);
    g_string_free(context->errors, true);
    g_free(context);
}

char *ir_take_message(char *message)
{
    char *copy = g_strdup(message);
    LLVMDisposeMessage(message);
    return copy;
}
