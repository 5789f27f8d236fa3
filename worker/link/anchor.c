#include "worker/link/anchor.h"

#include "common/each.h"
#include "worker/link/symbols.h"

static const char *const anchor_names[FIRST_EDITING_HINT] = {
    [HINT_OFFER] = ANCHOR_PREFIX "offers",
    [HINT_PIN] = ANCHOR_PREFIX "pins",
    [HINT_ROOT] = ANCHOR_PREFIX "roots",
    [HINT_ASSEMBLED] = ANCHOR_PREFIX "assembled",
};

static void pin_references(LLVMValueRef symbol, GPtrArray *pins)
{
    g_autoptr(GPtrArray) references = g_ptr_array_new();
    symbol_references(symbol, references);
    EACH_POINTER(struct LLVMOpaqueValue, reference, references)
        if (!g_str_has_prefix(ir_name(reference), "llvm."))
            g_ptr_array_add(pins, reference);
}

void anchors_add(LLVMModuleRef module, const GArray *hints, bool in_run)
{
    GPtrArray *anchored[FIRST_EDITING_HINT];
    for (int i = 0; i < FIRST_EDITING_HINT; i++)
        anchored[i] = g_ptr_array_new();
    const GPtrArray *offers = anchored[HINT_OFFER];
    EACH(const struct link_hint, hint, hints) {
        bool applies = hint->hint < FIRST_EDITING_HINT && (in_run || hint->hint >= HINT_ROOT);
        LLVMValueRef symbol = applies ? ir_symbol_named(module, hint->symbol) : NULL;
        if (!symbol)
            continue;
        bool offered = offers->len && offers->pdata[offers->len - 1] == symbol;
        if (hint->hint != HINT_OVERRIDDEN)
            g_ptr_array_add(anchored[hint->hint], symbol);
        else if (!symbol_is_linked_on_demand(symbol) || offered || LLVMGetFirstUse(symbol))
            pin_references(symbol, anchored[HINT_PIN]);
    }
    for (int i = 0; i < FIRST_EDITING_HINT; i++) {
        if (anchored[i]->len)
            list_set_symbols(module, anchor_names[i], anchored[i]);
        g_ptr_array_unref(anchored[i]);
    }
}

GPtrArray *anchors_take(LLVMModuleRef program, enum hint hint)
{
    LLVMValueRef anchor = LLVMGetNamedGlobal(program, anchor_names[hint]);
    g_autoptr(GPtrArray) elements = list_elements(anchor);
    GPtrArray *symbols = g_ptr_array_new();
    EACH_POINTER(struct LLVMOpaqueValue, element, elements)
        if (element_symbol(element) && !LLVMIsDeclaration(element_symbol(element)))
            g_ptr_array_add(symbols, element_symbol(element));
    if (anchor)
        LLVMDeleteGlobal(anchor);
    return symbols;
}

void anchors_withdraw_offers(LLVMModuleRef run)
{
    g_ptr_array_unref(anchors_take(run, HINT_OFFER));
}
