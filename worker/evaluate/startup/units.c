#include "worker/evaluate/startup/units.h"

#include <string.h>

#include "model/tasks.h"
#include "worker/llvm/ir/load.h"
#include "worker/llvm/ir/walk.h"

struct units *units_new(const GArray *descriptions)
{
    struct units *units = g_new0(struct units, 1);
    units->context = ir_context_new();
    units->all = ARRAY_OF(struct unit);
    units->by_module = id_table_new(NULL);
    g_autoptr(GPtrArray) symbols = g_ptr_array_new();
    EACH(const struct program_unit, given, descriptions) {
        struct unit unit = {given->path, given->bitcode, .starts = given->starts};
        g_array_append_val(units->all, unit);
        g_ptr_array_add(symbols, given->symbols);
    }
    units->symbols = symbol_table_new(symbols);
    return units;
}

void units_free(struct units *units)
{
    EACH(struct unit, unit, units->all) {
        g_clear_pointer(&unit->debug, debug_view_free);
        g_clear_pointer(&unit->pieces, g_hash_table_unref);
        g_clear_pointer(&unit->listed, g_hash_table_unref);
    }
    g_hash_table_unref(units->by_module);
    ir_context_free(units->context);
    g_array_unref(units->all);
    symbol_table_free(units->symbols);
    g_clear_error(&units->error);
    g_free(units);
}

struct unit *unit_at(struct units *units, guint position)
{
    return &g_array_index(units->all, struct unit, position);
}

struct unit *unit_of(struct units *units, LLVMValueRef global)
{
    return g_hash_table_lookup(units->by_module, LLVMGetGlobalParent(global));
}

LLVMModuleRef unit_module(struct units *units, struct unit *unit)
{
    if (unit->module || units->error)
        return unit->module;
    unit->module = ir_load_trusted(units->context, unit->bitcode, &units->error);
    unit->listed = id_table_new(NULL);
    g_hash_table_insert(units->by_module, unit->module, unit);
    return unit->module;
}

struct debug_view *unit_debug(struct units *units, struct unit *unit)
{
    if (!unit->debug && unit_module(units, unit))
        unit->debug = debug_view_new(unit->module, unit->path);
    return unit->debug;
}

bool units_disagree_on(struct units *units, const char *name)
{
    const struct symbol *symbol = symbol_table_find(units->symbols, name);
    return symbol && symbol_is_duplicate(symbol);
}

LLVMValueRef units_resolve(struct units *units, LLVMValueRef global)
{
    const struct symbol *symbol =
        ir_is_local(global) ? NULL : symbol_table_find(units->symbols, ir_name(global));
    if (!symbol || symbol_is_duplicate(symbol) ||
        mention_strength(symbol->winner) == STRENGTH_DECLARED ||
        symbol->winner->record->flags & SYMBOL_IN_ASSEMBLY)
        return global;
    LLVMModuleRef module = unit_module(units, unit_at(units, symbol->winner->module));
    LLVMValueRef definition = module ? ir_symbol_named(module, symbol->name) : NULL;
    return definition ? definition : global;
}
