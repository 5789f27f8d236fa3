#include "daemon/ir/load.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/BitReader.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/IRReader.h>

#include "common/error.h"
#include "daemon/ir/format.h"

static bool parse(struct ir_context *context, GBytes *input, struct ir_loaded *loaded,
                  GError **error)
{
    gsize size;
    const char *data = g_bytes_get_data(input, &size);
    loaded->rewritten = ir_format_of(data, size) == FORMAT_TEXT;
    LLVMMemoryBufferRef buffer = loaded->rewritten
                                     ? LLVMCreateMemoryBufferWithMemoryRangeCopy(data, size, "")
                                     : LLVMCreateMemoryBufferWithMemoryRange(data, size, "", false);
    char *message = NULL;
    bool failed = loaded->rewritten
                      ? LLVMParseIRInContext2(context->llvm, buffer, &loaded->module, &message)
                      : LLVMParseBitcodeInContext2(context->llvm, buffer, &loaded->module);
    LLVMDisposeMemoryBuffer(buffer);
    g_autofree char *syntax = ir_take_message(message);
    if (failed && syntax)
        return fail(error, ERROR_INPUT, "it is not valid text IR: %s", syntax);
    return !failed || fail(error, ERROR_INPUT, "the bitcode is damaged (%s); rebuild it",
                           context->errors->str);
}

/* The verifier's complaint, or NULL. */
static char *verify(LLVMModuleRef module)
{
    char *message = NULL;
    bool failed = LLVMVerifyModule(module, LLVMReturnStatusAction, &message);
    g_autofree char *complaint = ir_take_message(message);
    return failed ? g_strndup(complaint, strcspn(complaint, "\n")) : NULL;
}

bool ir_load(struct ir_context *context, GBytes *input, struct ir_loaded *loaded, GError **error)
{
    *loaded = (struct ir_loaded){0};
    if (!parse(context, input, loaded, error))
        return false;
    g_autofree char *complaint = verify(loaded->module);
    if (!complaint)
        return true;
    LLVMStripModuleDebugInfo(loaded->module);
    g_autofree char *remaining = verify(loaded->module);
    if (remaining)
        return fail(error, ERROR_INPUT, "the IR is invalid (%s); rebuild it", remaining);
    loaded->rewritten = true;
    loaded->warning = g_strdup_printf("its debug info is invalid and was dropped: %s", complaint);
    return true;
}

GBytes *ir_write_bitcode(LLVMModuleRef module)
{
    LLVMMemoryBufferRef buffer = LLVMWriteBitcodeToMemoryBuffer(module);
    return g_bytes_new_with_free_func(LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer),
                                      (GDestroyNotify)LLVMDisposeMemoryBuffer, buffer);
}
