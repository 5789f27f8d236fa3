#include "worker/link/symbols.h"

#include <string.h>

#include "common/each.h"

GPtrArray *symbols_of(LLVMModuleRef module)
{
    GPtrArray *symbols = g_ptr_array_new();
    EACH_GLOBAL(global, module)
        g_ptr_array_add(symbols, global);
    EACH_FUNCTION(function, module)
        g_ptr_array_add(symbols, function);
    for (LLVMValueRef alias = LLVMGetFirstGlobalAlias(module); alias;
         alias = LLVMGetNextGlobalAlias(alias))
        g_ptr_array_add(symbols, alias);
    for (LLVMValueRef ifunc = LLVMGetFirstGlobalIFunc(module); ifunc;
         ifunc = LLVMGetNextGlobalIFunc(ifunc))
        g_ptr_array_add(symbols, ifunc);
    return symbols;
}

/* Adds the symbols among the operands of `user`, and inside those that are constants. */
static void collect_operands(LLVMValueRef user, GHashTable *seen, GPtrArray *symbols)
{
    for (int i = 0, count = LLVMGetNumOperands(user); i < count; i++) {
        LLVMValueRef operand = LLVMGetOperand(user, i);
        if (!operand || !LLVMIsAConstant(operand) || !g_hash_table_add(seen, operand))
            continue;
        if (LLVMIsAGlobalValue(operand))
            g_ptr_array_add(symbols, operand);
        else
            collect_operands(operand, seen, symbols);
    }
}

void symbol_references(LLVMValueRef symbol, GPtrArray *symbols)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    collect_operands(symbol, seen, symbols);
    if (LLVMIsAFunction(symbol))
        EACH_INSTRUCTION(instruction, symbol)
            collect_operands(instruction, seen, symbols);
}

bool symbol_is_linked_on_demand(LLVMValueRef symbol)
{
    LLVMLinkage linkage = LLVMGetLinkage(symbol);
    return linkage == LLVMLinkOnceAnyLinkage || linkage == LLVMLinkOnceODRLinkage ||
           linkage == LLVMAvailableExternallyLinkage;
}

bool symbol_is_list(LLVMValueRef symbol)
{
    return LLVMGetLinkage(symbol) == LLVMAppendingLinkage;
}

static LLVMValueRef replace_by_declaration(LLVMValueRef alias)
{
    LLVMModuleRef module = LLVMGetGlobalParent(alias);
    LLVMTypeRef type = LLVMGlobalGetValueType(alias);
    g_autofree char *name = g_strdup(ir_name(alias));
    LLVMSetValueName2(alias, "", 0);
    LLVMValueRef declaration =
        LLVMGetTypeKind(type) == LLVMFunctionTypeKind
            ? LLVMAddFunction(module, name, type)
            : LLVMAddGlobalInAddressSpace(module, type, name,
                                          LLVMGetPointerAddressSpace(LLVMTypeOf(alias)));
    if (LLVMIsAGlobalVariable(declaration) && LLVMIsAGlobalAlias(alias) &&
        LLVMIsAGlobalVariable(LLVMAliasGetAliasee(alias)))
        LLVMSetThreadLocalMode(declaration, LLVMGetThreadLocalMode(LLVMAliasGetAliasee(alias)));
    LLVMReplaceAllUsesWith(alias, LLVMConstPointerCast(declaration, LLVMTypeOf(alias)));
    ir_erase_symbol(alias);
    return declaration;
}

void symbols_undefine(GPtrArray *definitions)
{
    for (guint i = 0; i < definitions->len; i++) {
        LLVMValueRef symbol = definitions->pdata[i];
        if (LLVMIsAFunction(symbol) || LLVMIsAGlobalVariable(symbol))
            ir_drop_body(symbol);
        else
            definitions->pdata[i] = replace_by_declaration(symbol);
    }
}

GPtrArray *list_elements(LLVMValueRef list)
{
    GPtrArray *elements = g_ptr_array_new();
    LLVMValueRef value = list ? LLVMGetInitializer(list) : NULL;
    for (guint64 i = 0; value && i < LLVMGetArrayLength2(LLVMTypeOf(value)); i++)
        g_ptr_array_add(elements, LLVMGetAggregateElement(value, i));
    return elements;
}

void list_set(LLVMModuleRef module, const char *name, const GPtrArray *elements)
{
    g_autofree char *own_name = g_strdup(name);
    LLVMValueRef old = LLVMGetNamedGlobal(module, name), list = NULL;
    if (elements->len) {
        LLVMValueRef value = LLVMConstArray2(LLVMTypeOf(elements->pdata[0]),
                                             (LLVMValueRef *)elements->pdata, elements->len);
        list = LLVMAddGlobal(module, LLVMTypeOf(value), "");
        LLVMSetLinkage(list, LLVMAppendingLinkage);
        LLVMSetInitializer(list, value);
        LLVMSetGlobalConstant(list, old && LLVMIsGlobalConstant(old));
        const char *section = old                               ? LLVMGetSection(old)
                              : g_str_has_prefix(name, "llvm.") ? "llvm.metadata"
                                                                : NULL;
        LLVMSetSection(list, section ? section : "");
    }
    if (old && list)
        LLVMReplaceAllUsesWith(old, list);
    if (old)
        LLVMDeleteGlobal(old);
    if (list)
        LLVMSetValueName2(list, own_name, strlen(own_name));
}

void list_set_symbols(LLVMModuleRef module, const char *name, GPtrArray *symbols)
{
    LLVMTypeRef pointer = LLVMPointerTypeInContext(LLVMGetModuleContext(module), 0);
    for (guint i = 0; i < symbols->len; i++)
        symbols->pdata[i] = LLVMConstPointerCast(symbols->pdata[i], pointer);
    list_set(module, name, symbols);
}

LLVMValueRef element_symbol(LLVMValueRef element)
{
    while (LLVMIsAConstantExpr(element))
        element = LLVMGetOperand(element, 0);
    return LLVMIsAGlobalValue(element);
}
