#include "daemon/calls/select.h"

#include <string.h>

#include "common/each.h"
#include "common/suggest.h"
#include "daemon/calls/join.h"
#include "daemon/catalog/select.h"
#include "model/name.h"

/* The colon of FILE:NAME, or NULL. */
static const char *file_separator(const char *text)
{
    const char *colon = strchr(text, ':');
    return colon && colon > text && colon[1] != ':' ? colon : NULL;
}

static bool has_name(struct catalog *catalog, const struct call_node *node, const char *wanted)
{
    const char *name = node_name(catalog, node);
    g_autofree char *plain = strchr(name, '<') ? name_without_arguments(name) : NULL;
    if (g_str_has_prefix(wanted, "::"))
        return g_str_equal(name, wanted + 2) || g_strcmp0(plain, wanted + 2) == 0;
    return name_ends_with(name, wanted) || (plain && name_ends_with(plain, wanted));
}

static void add_by_symbol(const struct call_graph *graph, const char *symbol, GArray *found)
{
    guint32 shared = shared_node(graph, symbol);
    bool may_be_static = shared == NO_NODE && (!found->len || *symbol == '_');
    if (shared != NO_NODE && CALL_NODE(graph, shared)->flags & ENTITY_FUNCTION)
        g_array_append_val(found, shared);
    for (guint32 i = 0; may_be_static && i < graph->nodes->len; i++)
        if (CALL_NODE(graph, i)->flags & ENTITY_FUNCTION &&
            g_str_equal(CALL_NODE(graph, i)->symbol, symbol))
            g_array_append_val(found, i);
}

int node_compare(struct catalog *catalog, guint32 left, guint32 right)
{
    if (left == right || left == NO_NODE || right == NO_NODE)
        return COMPARE(left, right);
    const struct call_node *a = CALL_NODE(catalog->calls, left),
                           *b = CALL_NODE(catalog->calls, right);
    struct location here = node_location(catalog, a), there = node_location(catalog, b);
    int order = location_compare(&here, &there);
    order = order ? order : strcmp(node_name(catalog, a), node_name(catalog, b));
    return order ? order : strcmp(a->symbol, b->symbol);
}

static int compare_numbers(gconstpointer a, gconstpointer b)
{
    return COMPARE(*(const guint32 *)a, *(const guint32 *)b);
}

static int compare_nodes(gconstpointer a, gconstpointer b, gpointer catalog)
{
    return node_compare(catalog, *(const guint32 *)a, *(const guint32 *)b);
}

GArray *functions_named(struct catalog *catalog, const char *text, const char *cwd)
{
    const struct call_graph *graph = catalog_calls(catalog);
    const char *colon = file_separator(text), *name = colon ? colon + 1 : text;
    g_autofree char *file = colon ? g_strndup(text, colon - text) : NULL;
    g_autofree char *resolved = file && cwd ? g_canonicalize_filename(file, cwd) : NULL;
    g_autoptr(GArray) named = ARRAY_OF(guint32);
    for (guint32 i =
             GPOINTER_TO_UINT(g_hash_table_lookup(graph->namesakes, namesake_key(name))) - 1;
         i != NO_NODE; i = CALL_NODE(graph, i)->namesake)
        if (has_name(catalog, CALL_NODE(graph, i), name))
            g_array_append_val(named, i);
    add_by_symbol(graph, name, named);
    GArray *found = ARRAY_OF(guint32);
    EACH(const guint32, number, named) {
        const struct call_node *node = CALL_NODE(graph, CALL_NODE(graph, *number)->aliasee);
        const char *path = node_location(catalog, node).file;
        if (!file || (path && (g_strcmp0(path, resolved) == 0 || path_has_tail(path, file))))
            g_array_append_val(found, node->original);
    }
    array_sort_unique(found, compare_numbers);
    g_array_sort_with_data(found, compare_nodes, catalog);
    return found;
}

GPtrArray *functions_near(struct catalog *catalog, const char *text)
{
    const char *colon = file_separator(text);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    EACH(const struct call_node, node, catalog_calls(catalog)->nodes)
        if (node->flags & ENTITY_FUNCTION)
            g_ptr_array_add(names, (char *)(node->name ? node->name : node->symbol));
    return suggest(colon ? colon + 1 : text, names);
}
