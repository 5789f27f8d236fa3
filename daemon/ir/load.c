#include "daemon/ir/load.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/IRReader.h>

#include "common/each.h"
#include "common/error.h"
#include "daemon/ir/format.h"
#include "daemon/ir/hints.h"
#include "daemon/ir/verifier.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

static GBytes *without_byte_order_mark(GBytes *input)
{
    gsize size, mark = strlen(BYTE_ORDER_MARK);
    const char *data = g_bytes_get_data(input, &size);
    bool marked = size > mark && memcmp(data, BYTE_ORDER_MARK, mark) == 0;
    return marked ? g_bytes_new_from_bytes(input, mark, size - mark) : g_bytes_ref(input);
}

static bool is_text(GBytes *input)
{
    return ir_format_of(g_bytes_get_data(input, NULL), g_bytes_get_size(input)) == FORMAT_TEXT;
}

static LLVMModuleRef parse(struct ir_context *context, GBytes *input, GPtrArray *problems)
{
    gsize size;
    const char *data = g_bytes_get_data(input, &size);
    bool text = is_text(input);
    LLVMMemoryBufferRef buffer = text
                                     ? LLVMCreateMemoryBufferWithMemoryRangeCopy(data, size, "text")
                                     : LLVMCreateMemoryBufferWithMemoryRange(data, size, "", false);
    LLVMModuleRef module = NULL;
    char *message = NULL;
    bool failed = text ? LLVMParseIRInContext2(context->llvm, buffer, &module, &message)
                       : LLVMParseBitcodeInContext2(context->llvm, buffer, &module);
    LLVMDisposeMemoryBuffer(buffer);
    g_autofree char *syntax = ir_take_message(message);
    if (failed && text)
        explain_text(problems, input, syntax ? syntax : context->errors->str);
    else if (failed)
        explain_bitcode(problems, input, context->errors->str);
    return failed ? NULL : module;
}

GPtrArray *ir_examine(struct ir_context *context, GBytes *input, struct ir_loaded *loaded)
{
    GPtrArray *problems = problems_new();
    g_autoptr(GBytes) content = without_byte_order_mark(input);
    *loaded = (struct ir_loaded){parse(context, content, problems), .rewritten = is_text(content)};
    if (loaded->module && !verifier_check(loaded->module, content, problems))
        loaded->rewritten = loaded->stripped = true;
    return problems;
}

bool ir_load(struct ir_context *context, GBytes *input, struct ir_loaded *loaded, GError **error)
{
    g_autoptr(GPtrArray) problems = ir_examine(context, input, loaded);
    EACH_POINTER(const struct problem, problem, problems) {
        if (problem->in_debug_info)
            continue;
        g_autofree char *text = problem_text(problem);
        return fail(error, ERROR_INPUT, "%s%s", loaded->module ? "the IR is invalid: " : "", text);
    }
    if (problems->len) {
        g_autofree char *text = problem_text(problems->pdata[0]);
        loaded->warning = g_strconcat(
            loaded->stripped ? "its debug info is invalid and was dropped: " : "", text, NULL);
    }
    return true;
}

LLVMModuleRef ir_load_trusted(struct ir_context *context, const char *path, GError **error)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, error);
    if (!file)
        return NULL;
    g_autoptr(GBytes) bitcode = g_mapped_file_get_bytes(file);
    g_autoptr(GPtrArray) problems = problems_new();
    LLVMModuleRef module = parse(context, bitcode, problems);
    if (!module)
        fail(error, ERROR_STORAGE, "%s: %s", path, ((struct problem *)problems->pdata[0])->message);
    return module;
}

GBytes *ir_write_bitcode(LLVMModuleRef module)
{
    LLVMMemoryBufferRef buffer = LLVMWriteBitcodeToMemoryBuffer(module);
    return g_bytes_new_with_free_func(LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer),
                                      (GDestroyNotify)LLVMDisposeMemoryBuffer, buffer);
}
