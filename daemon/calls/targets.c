#include "daemon/calls/targets.h"

#include "common/each.h"
#include "daemon/calls/flow.h"
#include "daemon/calls/hierarchy.h"

struct targets targets_new(struct catalog *catalog)
{
    return (struct targets){catalog_own_array(catalog, ARRAY_OF(struct function_at)),
                            catalog_own_array(catalog, ARRAY_OF(struct function_at)), false};
}

void functions_add(struct catalog *catalog, guint32 number, struct location location, GArray *list)
{
    const struct call_node *node = CALL_NODE(catalog->calls, number);
    g_array_append_vals(
        list,
        &(struct function_at){node_name(catalog, node), node->symbol, location, node->original}, 1);
}

static void add_site(struct catalog *catalog, const struct call_module *module,
                     const struct site_record *site, struct targets *found)
{
    guint32 author = module_node(module, site->author);
    if (author != NO_NODE && module_node(module, site->owner) != NO_NODE &&
        !module->is_unused[site->owner])
        functions_add(catalog, author, point_location(catalog, module, &site->point), found->sites);
}

static void add_stores(struct catalog *catalog, const struct call_module *module, guint32 cell,
                       GHashTable *placed, struct targets *found)
{
    EACH_PACKED(struct flow_record, flow, &module->pack, CALLS_FLOWS) {
        guint32 from =
            module_cell(module, flow->to) == cell ? module_cell(module, flow->from) : NO_NODE;
        if (from == NO_NODE || from == cell)
            continue;
        g_autoptr(GArray) nodes = ARRAY_OF(guint32);
        cell_functions(catalog->calls->flows, from, nodes);
        EACH(const guint32, node, nodes) {
            functions_add(catalog, *node, point_location(catalog, module, &flow->point),
                          found->targets);
            g_hash_table_add(placed, GUINT_TO_POINTER(*node));
        }
    }
}

void targets_add_field(struct catalog *catalog, const struct type *type, const struct field *field,
                       struct targets *found)
{
    const struct call_graph *graph = catalog_calls(catalog);
    guint32 cell = member_cell(graph->flows, member_cell_key(type->row.ir_name, field->bit_offset));
    if (cell == NO_NODE)
        return;
    g_autoptr(GHashTable) copies = cell_copies(graph->flows, cell),
                          placed = g_hash_table_new(NULL, NULL);
    EACH(const struct call_module, module, graph->modules) {
        add_stores(catalog, module, cell, placed, found);
        EACH_PACKED(struct site_record, site, &module->pack, CALLS_SITES)
            if (!site->slot &&
                g_hash_table_contains(copies, GUINT_TO_POINTER(module_cell(module, site->cell))))
                add_site(catalog, module, site, found);
    }
    g_autoptr(GArray) nodes = ARRAY_OF(guint32);
    found->is_open |= cell_functions(graph->flows, cell, nodes);
    EACH(const guint32, node, nodes)
        if (!g_hash_table_contains(placed, GUINT_TO_POINTER(*node)))
            functions_add(catalog, *node, (struct location){0}, found->targets);
}

static int compare_names(gconstpointer a, gconstpointer b)
{
    return text_compare(*(const char *const *)a, *(const char *const *)b);
}

GPtrArray *targets_names(struct catalog *catalog, const struct type *type, gint64 bit_offset)
{
    const struct call_graph *graph = catalog_calls(catalog);
    guint32 cell = member_cell(graph->flows, member_cell_key(type->row.ir_name, bit_offset));
    g_autoptr(GArray) nodes = ARRAY_OF(guint32);
    if (cell != NO_NODE)
        cell_functions(graph->flows, cell, nodes);
    GPtrArray *names = g_ptr_array_new();
    EACH(const guint32, node, nodes)
        g_ptr_array_add(names, (char *)node_name(catalog, CALL_NODE(graph, *node)));
    pointers_sort_unique(names, compare_names);
    return names;
}

bool targets_add_method(struct catalog *catalog, const struct type *type, const char *name,
                        struct targets *found)
{
    const struct call_graph *graph = catalog_calls(catalog);
    g_autoptr(GArray) slots = hierarchy_slots_named(graph->classes, type->row.ir_name, name);
    if (!slots->len)
        return false;
    EACH(const struct virtual_slot, slot, slots) {
        g_autoptr(GArray) nodes = hierarchy_overriders(graph, *slot);
        EACH(const guint32, node, nodes)
            if (!(CALL_NODE(graph, *node)->flags & ENTITY_GENERATED))
                functions_add(catalog, *node, node_location(catalog, CALL_NODE(graph, *node)),
                              found->targets);
    }
    EACH(const struct call_module, module, graph->modules)
        EACH_PACKED(struct site_record, site, &module->pack, CALLS_SITES) {
            const char *class_name;
            struct virtual_slot slot = hierarchy_slot_of(graph->classes, module, site, &class_name);
            if (slot.slot && hierarchy_are_related(graph->classes, slot.class, type->row.ir_name) &&
                g_strcmp0(hierarchy_method_name(graph->classes, slot), name) == 0)
                add_site(catalog, module, site, found);
        }
    return true;
}

static int compare_places(gconstpointer left, gconstpointer right)
{
    const struct function_at *a = left, *b = right;
    int order = location_compare(&a->location, &b->location);
    order = order ? order : text_compare(a->function, b->function);
    return order ? order : text_compare(a->symbol, b->symbol);
}

void functions_normalize(GArray *list)
{
    array_sort_unique(list, compare_places);
}
