#include "worker/link/edit.h"

#include <llvm-c/Comdat.h>
#include <string.h>

#include "common/each.h"
#include "worker/link/symbols.h"

static void set_name(LLVMValueRef symbol, const char *name)
{
    LLVMSetValueName2(symbol, name, strlen(name));
}

/* Its aliases keep the body, as they do in an object file. Returns the declaration. */
static LLVMValueRef undefine(LLVMValueRef symbol)
{
    LLVMModuleRef module = LLVMGetGlobalParent(symbol);
    g_autoptr(GPtrArray) definitions = g_ptr_array_new(), aliases = g_ptr_array_new();
    for (LLVMUseRef use = LLVMGetFirstUse(symbol); use; use = LLVMGetNextUse(use))
        if (LLVMIsAGlobalAlias(LLVMGetUser(use)))
            g_ptr_array_add(aliases, LLVMGetUser(use));
    LLVMValueRef named = symbol;
    if (aliases->len) {
        g_autofree char *name = g_strdup(ir_name(symbol));
        set_name(symbol, "replaced");
        LLVMSetLinkage(symbol, LLVMPrivateLinkage);
        named = LLVMAddAlias2(module, LLVMGlobalGetValueType(symbol),
                              LLVMGetPointerAddressSpace(LLVMTypeOf(symbol)),
                              LLVMConstNull(LLVMTypeOf(symbol)), name);
        LLVMReplaceAllUsesWith(symbol, named);
        EACH_POINTER(struct LLVMOpaqueValue, alias, aliases)
            LLVMAliasSetAliasee(alias, symbol);
    }
    g_ptr_array_add(definitions, named);
    symbols_undefine(definitions);
    return definitions->pdata[0];
}

static void redirect(LLVMModuleRef module, LLVMValueRef symbol, const struct link_hint *hint)
{
    symbol = LLVMIsDeclaration(symbol) ? symbol : undefine(symbol);
    LLVMValueRef target = hint->target ? ir_symbol_named(module, hint->target) : NULL;
    if (target && ir_is_local(target)) { /* a linker's options never mean a static */
        g_autofree char *other = g_strconcat(hint->target, ".static", NULL);
        set_name(g_steal_pointer(&target), other);
    }
    if (hint->target && !target && !hint->offset) {
        set_name(symbol, hint->target);
        return;
    }
    LLVMContextRef context = LLVMGetModuleContext(module);
    LLVMTypeRef byte = LLVMInt8TypeInContext(context);
    LLVMValueRef offset = LLVMConstInt(LLVMInt64TypeInContext(context), hint->offset, true);
    LLVMValueRef address =
        hint->target
            ? LLVMConstGEP2(byte, target ? target : LLVMAddGlobal(module, byte, hint->target),
                            &offset, 1)
            : LLVMConstIntToPtr(offset, LLVMTypeOf(symbol));
    LLVMReplaceAllUsesWith(symbol, LLVMConstPointerCast(address, LLVMTypeOf(symbol)));
    ir_erase_symbol(symbol);
}

static void add_alias(LLVMModuleRef module, LLVMValueRef symbol, const char *name)
{
    if (!LLVMIsDeclaration(symbol) && !ir_symbol_named(module, name) &&
        LLVMGetLinkage(symbol) != LLVMCommonLinkage)
        LLVMAddAlias2(module, LLVMGlobalGetValueType(symbol),
                      LLVMGetPointerAddressSpace(LLVMTypeOf(symbol)), symbol, name);
}

static void apply(LLVMModuleRef module, LLVMValueRef symbol, const struct link_hint *hint)
{
    if (hint->hint == HINT_REDIRECT)
        redirect(module, symbol, hint);
    else if (hint->hint == HINT_ALIAS)
        add_alias(module, symbol, hint->target);
    else if (hint->hint == HINT_RENAME)
        set_name(symbol, hint->target);
    else if (hint->hint == HINT_WEAKEN)
        LLVMSetLinkage(symbol, LLVMWeakAnyLinkage);
    else if (hint->hint == HINT_UNDEFINE && !LLVMIsDeclaration(symbol))
        undefine(symbol);
}

/* LLVM settles comdats before it looks at who overrides. */
static void leave_comdats(LLVMModuleRef module)
{
    EACH_FUNCTION(function, module)
        LLVMSetComdat(function, NULL);
    EACH_GLOBAL(global, module)
        LLVMSetComdat(global, NULL);
    ir_forget_empty_comdats(module);
}

void edits_apply(LLVMModuleRef module, const struct link_part *part)
{
    EACH(const struct link_hint, hint, part->hints) {
        if (hint->hint == HINT_DROP_ASSEMBLY)
            LLVMSetModuleInlineAsm2(module, "", 0);
        else if (hint->hint >= FIRST_EDITING_HINT && ir_symbol_named(module, hint->symbol))
            apply(module, ir_symbol_named(module, hint->symbol), hint);
    }
    if (part->overrides)
        leave_comdats(module);
}
