#include "worker/link/instrument.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

#include "common/each.h"
#include "common/error.h"
#include "common/path.h"
#include "model/name.h"
#include "model/tasks.h"
#include "worker/link/anchor.h"
#include "worker/link/label.h"
#include "worker/llvm/ir/walk.h"

static unsigned attribute_kind(const char *name)
{
    return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

/* The function that `value` is or is an alias of, or NULL. */
static LLVMValueRef function_behind(LLVMValueRef value)
{
    while (value && LLVMIsAGlobalAlias(value))
        value = LLVMAliasGetAliasee(value);
    return value ? LLVMIsAFunction(value) : NULL;
}

static LLVMValueRef find_hook(LLVMModuleRef program, const char *name, GError **error)
{
    LLVMContextRef context = LLVMGetModuleContext(program);
    LLVMTypeRef text = LLVMPointerTypeInContext(context, 0);
    LLVMTypeRef type = LLVMFunctionType(LLVMVoidTypeInContext(context), &text, 1, false);
    LLVMValueRef symbol = ir_symbol_named(program, name);
    if (!symbol)
        return LLVMAddFunction(program, name, type);
    LLVMValueRef hook = function_behind(symbol);
    if (hook && LLVMGlobalGetValueType(hook) == type)
        return hook;
    g_autofree char *actual =
        hook ? ir_take_message(LLVMPrintTypeToString(LLVMGlobalGetValueType(hook))) : NULL;
    fail(error, ERROR_LINK,
         "the hook must have the signature 'void %s(const char *)', but in this program it is %s%s",
         name, hook ? "a function of type " : "no function", hook ? actual : "");
    return NULL;
}

/* New: the set of the hook and all that it calls, directly or not. */
static GHashTable *reached_from(LLVMValueRef hook)
{
    GHashTable *reached = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    g_hash_table_add(reached, hook);
    g_ptr_array_add(pending, hook);
    while (pending->len) {
        LLVMValueRef caller = g_ptr_array_steal_index(pending, pending->len - 1);
        EACH_INSTRUCTION(instruction, caller) {
            LLVMValueRef callee = ir_is_call(ir_opcode(instruction))
                                      ? function_behind(LLVMGetCalledValue(instruction))
                                      : NULL;
            if (callee && g_hash_table_add(reached, callee))
                g_ptr_array_add(pending, callee);
        }
    }
    return reached;
}

static bool may_reach_program(LLVMValueRef call)
{
    LLVMValueRef callee = LLVMGetCalledValue(call), function = function_behind(callee);
    return function ? !LLVMIsDeclaration(function) : !LLVMIsAInlineAsm(callee);
}

/* The compiler may have noted that a function has no effects. It has now, and so have its callers;
 * left in place, the note would let an optimiser drop the call together with the hook's. */
static void forget_purity(LLVMValueRef function)
{
    const unsigned promises[] = {attribute_kind("memory"), attribute_kind("speculatable"),
                                 attribute_kind("nosync"), attribute_kind("nofree"),
                                 attribute_kind("willreturn")};
    EACH_RECORD(const unsigned, promise, promises, G_N_ELEMENTS(promises))
        LLVMRemoveEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex, *promise);
    EACH_INSTRUCTION(instruction, function)
        if (ir_is_call(ir_opcode(instruction)) && may_reach_program(instruction))
            EACH_RECORD(const unsigned, promise, promises, G_N_ELEMENTS(promises))
                LLVMRemoveCallSiteEnumAttribute(instruction, LLVMAttributeFunctionIndex, *promise);
}

static void call_hook(LLVMBuilderRef builder, LLVMValueRef function, LLVMValueRef hook)
{
    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(function));
    LLVMValueRef first = LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function));
    while (LLVMIsAAllocaInst(first))
        first = LLVMGetNextInstruction(first);
    LLVMPositionBuilderBefore(builder, first);
    LLVMMetadataRef scope = LLVMGetSubprogram(function);
    LLVMSetCurrentDebugLocation2(
        builder, scope ? LLVMDIBuilderCreateDebugLocation(context, LLVMDISubprogramGetLine(scope),
                                                          0, scope, NULL)
                       : NULL);
    LLVMValueRef symbol = LLVMBuildGlobalString(builder, ir_name(function), "typelink.symbol");
    LLVMValueRef call = LLVMBuildCall2(builder, LLVMGlobalGetValueType(hook), hook, &symbol, 1, "");
    LLVMSetInstructionCallConv(call, LLVMGetFunctionCallConv(hook));
}

bool instrument_entries(LLVMModuleRef program, const struct rewrite_request *request,
                        struct rewrite_reply *done, GError **error)
{
    LLVMValueRef hook = find_hook(program, request->hook, error);
    if (!hook)
        return false;
    *done = (struct rewrite_reply){.hook_defined = !LLVMIsDeclaration(hook)};
    g_autoptr(GHashTable) spared = reached_from(hook);
    g_autoptr(GHashTable) chosen =
        request->hook_all ? NULL : targets_find(program, request->targets);
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(program));
    unsigned naked = attribute_kind("naked");
    EACH_FUNCTION(function, program) {
        if (LLVMIsDeclaration(function) || g_hash_table_contains(spared, function) ||
            LLVMGetEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex, naked))
            continue;
        forget_purity(function);
        if (chosen && !g_hash_table_contains(chosen, function))
            continue;
        call_hook(builder, function, hook);
        done->instrumented++;
    }
    LLVMDisposeBuilder(builder);
    return true;
}

/* New: what all copies of a source function have in common. The link adds ".N" to static functions
 * of the same name, and the variants of a constructor differ only in their mangling. */
static char *common_name(const char *symbol)
{
    g_autofree char *stem = name_without_suffix(symbol);
    return demangle(stem, true);
}

static bool is_file(LLVMMetadataRef file, const char *path)
{
    g_autofree char *spelling = file_spelling(file);
    g_autofree char *plain = g_canonicalize_filename(spelling, "/");
    if (!g_path_is_absolute(spelling)) /* the index has completed it with the module's folder */
        return g_str_has_suffix(path, plain);
    g_autofree char *resolved = path_resolve(NULL, spelling);
    return strcmp(plain, path) == 0 || strcmp(resolved, path) == 0;
}

static bool is_at(LLVMValueRef function, const struct location *place)
{
    LLVMMetadataRef subprogram = LLVMGetSubprogram(function);
    LLVMMetadataRef file = subprogram ? LLVMDIScopeGetFile(subprogram) : NULL;
    if (!file || !place->file) /* only a static function can be mistaken for another */
        return LLVMGetLinkage(function) != LLVMInternalLinkage || (!file && !place->file);
    return LLVMDISubprogramGetLine(subprogram) == place->line && is_file(file, place->file);
}

/* New: a GArray of struct location for each common name. It borrows from `targets`. */
static GHashTable *places_by_name(const GArray *targets)
{
    GHashTable *by_name =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    EACH(const struct hook_target, target, targets) {
        g_autofree char *name = common_name(target->symbol);
        GArray *places = g_hash_table_lookup(by_name, name);
        if (!places)
            g_hash_table_insert(by_name, g_steal_pointer(&name),
                                places = ARRAY_OF(struct location));
        g_array_append_val(places, target->location);
    }
    return by_name;
}

GHashTable *targets_find(LLVMModuleRef program, const GArray *targets)
{
    g_autoptr(GHashTable) by_name = places_by_name(targets);
    GHashTable *found = g_hash_table_new(NULL, NULL);
    EACH_FUNCTION(function, program) {
        g_autofree char *name = common_name(ir_name(function));
        const GArray *places = g_hash_table_lookup(by_name, name);
        if (places)
            EACH(const struct location, place, places)
                if (is_at(function, place))
                    g_hash_table_add(found, function);
    }
    return found;
}
