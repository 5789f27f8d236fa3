#include "daemon/inspect/units.h"

#include <string.h>

#include "daemon/catalog/globals.h"
#include "daemon/ir/load.h"
#include "daemon/ir/walk.h"

struct provider {
    struct unit *unit;
    enum strength strength;
    bool disputed;
};

struct units *units_new(GVariant *descriptions)
{
    struct units *units = g_new0(struct units, 1);
    units->context = ir_context_new();
    units->all = ARRAY_OF(struct unit);
    g_array_set_size(units->all, g_variant_n_children(descriptions));
    for (guint i = 0; i < units->all->len; i++) {
        struct unit *unit = unit_at(units, i);
        g_autoptr(GVariant) symbols = NULL;
        gboolean starts;
        g_variant_get_child(descriptions, i, "(&s&s@ayb)", &unit->path, &unit->bitcode, &symbols,
                            &starts);
        /* A copy, since records need an alignment that a byte array does not have. */
        unit->symbols = g_bytes_new(g_variant_get_data(symbols), g_variant_get_size(symbols));
        unit->starts = starts;
    }
    return units;
}

void units_free(struct units *units)
{
    EACH(struct unit, unit, units->all) {
        g_bytes_unref(unit->symbols);
        g_clear_pointer(&unit->debug, debug_view_free);
    }
    ir_context_free(units->context);
    g_array_unref(units->all);
    g_clear_pointer(&units->providers, g_hash_table_unref);
    g_clear_error(&units->error);
    g_free(units);
}

struct unit *unit_at(struct units *units, guint position)
{
    return &g_array_index(units->all, struct unit, position);
}

struct unit *unit_of(struct units *units, LLVMValueRef global)
{
    EACH(struct unit, unit, units->all)
        if (unit->module == LLVMGetGlobalParent(global))
            return unit;
    return NULL;
}

LLVMModuleRef unit_module(struct units *units, struct unit *unit)
{
    if (!unit->module && !units->error)
        unit->module = ir_load_trusted(units->context, unit->bitcode, &units->error);
    return unit->module;
}

struct debug_view *unit_debug(struct units *units, struct unit *unit)
{
    if (!unit->debug && unit_module(units, unit))
        unit->debug = debug_view_new(unit->module, unit->path);
    return unit->debug;
}

static void list_providers(GHashTable *providers, struct unit *unit)
{
    struct pack pack;
    pack_open(&pack, &symbols_shape, unit->symbols);
    EACH_PACKED(struct symbol_record, record, &pack, SYMBOL_RECORDS) {
        const char *name = pack_text(&pack, record->name);
        struct provider offer = {unit, symbol_strength(record), false};
        if (!name || offer.strength <= STRENGTH_LOCAL)
            continue;
        struct provider *known = g_hash_table_lookup(providers, name);
        if (!known || known->strength < offer.strength)
            g_hash_table_insert(providers, (char *)name, g_memdup2(&offer, sizeof offer));
        else if (offer.strength == STRENGTH_STRONG)
            known->disputed = true;
    }
}

static const struct provider *provider_of(struct units *units, const char *symbol)
{
    if (!units->providers) {
        units->providers = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
        EACH(struct unit, unit, units->all)
            list_providers(units->providers, unit);
    }
    return g_hash_table_lookup(units->providers, symbol);
}

bool units_disagree_on(struct units *units, const char *symbol)
{
    const struct provider *provider = provider_of(units, symbol);
    return provider && provider->disputed;
}

LLVMValueRef module_symbol(LLVMModuleRef module, const char *symbol)
{
    LLVMValueRef found = LLVMGetNamedGlobal(module, symbol);
    found = found ? found : LLVMGetNamedFunction(module, symbol);
    return found ? found : LLVMGetNamedGlobalAlias(module, symbol, strlen(symbol));
}

static bool is_final(LLVMValueRef global)
{
    switch (LLVMGetLinkage(global)) {
    case LLVMInternalLinkage:
    case LLVMPrivateLinkage:
    case LLVMExternalLinkage:
        return !LLVMIsDeclaration(global);
    default:
        return false;
    }
}

LLVMValueRef units_resolve(struct units *units, LLVMValueRef global)
{
    const struct provider *provider = is_final(global) ? NULL : provider_of(units, ir_name(global));
    LLVMModuleRef module =
        provider && !provider->disputed ? unit_module(units, provider->unit) : NULL;
    LLVMValueRef definition = module ? module_symbol(module, ir_name(global)) : NULL;
    return definition ? definition : global;
}
