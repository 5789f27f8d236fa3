#include "worker/link/anchor.h"

#include <string.h>

#include "common/each.h"
#include "model/tasks.h"
#include "worker/llvm/ir/walk.h"

#define OFFERS "typelink.offers"
#define PINS "typelink.pins"

/* Adds the symbols among the operands of `user`, and inside those that are constants. */
static void collect_operands(LLVMValueRef user, GHashTable *seen, GPtrArray *symbols)
{
    for (int i = 0, count = LLVMGetNumOperands(user); i < count; i++) {
        LLVMValueRef operand = LLVMGetOperand(user, i);
        if (!operand || !LLVMIsAConstant(operand) || !g_hash_table_add(seen, operand))
            continue;
        if (!LLVMIsAGlobalValue(operand))
            collect_operands(operand, seen, symbols);
        else if (!g_str_has_prefix(ir_name(operand), "llvm."))
            g_ptr_array_add(symbols, operand);
    }
}

static void collect_references(LLVMValueRef symbol, GPtrArray *symbols)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    collect_operands(symbol, seen, symbols);
    if (LLVMIsAFunction(symbol))
        EACH_INSTRUCTION(instruction, symbol)
            collect_operands(instruction, seen, symbols);
}

static bool is_linked_on_demand(LLVMValueRef symbol)
{
    LLVMLinkage linkage = LLVMGetLinkage(symbol);
    return linkage == LLVMLinkOnceAnyLinkage || linkage == LLVMLinkOnceODRLinkage ||
           linkage == LLVMAvailableExternallyLinkage;
}

static void anchor(LLVMModuleRef module, const char *name, GPtrArray *symbols)
{
    if (!symbols->len)
        return;
    LLVMTypeRef pointer = LLVMPointerTypeInContext(LLVMGetModuleContext(module), 0);
    for (guint i = 0; i < symbols->len; i++)
        symbols->pdata[i] = LLVMConstPointerCast(symbols->pdata[i], pointer);
    LLVMValueRef list = LLVMConstArray2(pointer, (LLVMValueRef *)symbols->pdata, symbols->len);
    LLVMValueRef global = LLVMAddGlobal(module, LLVMTypeOf(list), name);
    LLVMSetLinkage(global, LLVMAppendingLinkage);
    LLVMSetInitializer(global, list);
}

void anchors_add(LLVMModuleRef module, const GArray *hints)
{
    g_autoptr(GPtrArray) offers = g_ptr_array_new(), pins = g_ptr_array_new();
    EACH(const struct link_hint, hint, hints) {
        LLVMValueRef symbol = ir_symbol_named(module, hint->symbol);
        if (!symbol)
            continue;
        bool offered = offers->len && offers->pdata[offers->len - 1] == symbol;
        if (hint->hint != HINT_OVERRIDDEN)
            g_ptr_array_add(hint->hint == HINT_OFFER ? offers : pins, symbol);
        else if (!is_linked_on_demand(symbol) || offered || LLVMGetFirstUse(symbol))
            collect_references(symbol, pins);
    }
    anchor(module, OFFERS, offers);
    anchor(module, PINS, pins);
}

static void remove_anchor(LLVMModuleRef module, const char *name)
{
    LLVMValueRef global = LLVMGetNamedGlobal(module, name);
    if (global)
        LLVMDeleteGlobal(global);
}

void anchors_withdraw_offers(LLVMModuleRef group)
{
    remove_anchor(group, OFFERS);
}

void anchors_remove(LLVMModuleRef program)
{
    remove_anchor(program, PINS);
}
