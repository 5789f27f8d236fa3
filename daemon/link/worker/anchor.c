#include "daemon/link/worker/anchor.h"

#include <string.h>

#include "common/each.h"
#include "daemon/ir/walk.h"
#include "daemon/link/protocol.h"

#define OFFERS "typelink.offers"
#define PINS "typelink.pins"

LLVMValueRef find_symbol(LLVMModuleRef module, const char *name)
{
    LLVMValueRef found = LLVMGetNamedFunction(module, name);
    found = found ? found : LLVMGetNamedGlobal(module, name);
    found = found ? found : LLVMGetNamedGlobalAlias(module, name, strlen(name));
    return found ? found : LLVMGetNamedGlobalIFunc(module, name, strlen(name));
}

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

void anchors_add(const struct piece *piece)
{
    g_autoptr(GPtrArray) offers = g_ptr_array_new(), pins = g_ptr_array_new();
    GVariantIter hints;
    g_variant_iter_init(&hints, piece->hints);
    guint8 hint;
    for (const char *name; g_variant_iter_next(&hints, "(y&s)", &hint, &name);) {
        LLVMValueRef symbol = find_symbol(piece->module, name);
        if (!symbol)
            continue;
        bool offered = offers->len && offers->pdata[offers->len - 1] == symbol;
        if (hint != HINT_OVERRIDDEN)
            g_ptr_array_add(hint == HINT_OFFER ? offers : pins, symbol);
        else if (!is_linked_on_demand(symbol) || offered || LLVMGetFirstUse(symbol))
            collect_references(symbol, pins);
    }
    anchor(piece->module, OFFERS, offers);
    anchor(piece->module, PINS, pins);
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
