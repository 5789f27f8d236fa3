#include "daemon/analysis/allocations.h"

#include "daemon/calls/graph.h"
#include "daemon/catalog/subjects.h"
#include "model/name.h"

struct allocators {
    struct catalog *catalog;
    const struct call_graph *graph;
    bool *has; /* for each original node */
};

void allocators_add(struct allocators *allocators, const GArray *functions)
{
    const struct call_graph *graph = allocators->graph;
    g_autoptr(GArray) queue = g_array_copy((GArray *)functions);
    for (guint i = 0; i < queue->len; i++) {
        guint32 function = g_array_index(queue, guint32, i);
        if (allocators->has[function])
            continue;
        allocators->has[function] = true;
        EACH_COPY(copy, graph, function)
            EACH_EDGE(edge, graph, &graph->by_target, copy)
                if (edge->is_returned && edge->kind != CALL_NONE)
                    g_array_append_val(queue, CALL_NODE(graph, edge->owner)->original);
    }
}

struct allocators *catalog_allocators(struct catalog *catalog)
{
    const struct call_graph *graph = catalog_calls(catalog);
    struct allocators *allocators = catalog_own(catalog, g_new(struct allocators, 1));
    *allocators = (struct allocators){catalog, graph,
                                      catalog_own(catalog, g_new0(bool, graph->nodes->len + 1))};
    g_autoptr(GArray) declared = ARRAY_OF(guint32);
    EACH(const struct call_node, node, graph->nodes)
        if (node->flags & ENTITY_ALLOCATES)
            g_array_append_val(declared, node->original);
    allocators_add(allocators, declared);
    return allocators;
}

static bool is_allocator(const struct allocators *allocators, guint32 node)
{
    const struct call_graph *graph = allocators->graph;
    return node != NO_NODE &&
           allocators->has[CALL_NODE(graph, CALL_NODE(graph, node)->aliasee)->original];
}

/* The name of the allocator that the call reaches, or NULL when it reaches none. */
static const char *allocator_of(const struct allocators *allocators, gint64 module,
                                const struct allocation_record *record, const char *symbol)
{
    const struct call_graph *graph = allocators->graph;
    guint32 node = module_node_named(graph, module, symbol);
    if (node == NO_NODE)
        return NULL;
    if (record->proof != ALLOCATION_IF_POINTED)
        return record->proof == ALLOCATION_CERTAIN || is_allocator(allocators, node)
                   ? node_name(allocators->catalog, CALL_NODE(graph, node))
                   : NULL;
    const char *via = NULL;
    EACH_EDGE(edge, graph, &graph->by_owner, node)
        if (edge->point->line == record->call_line && text_compare(edge->via, via) < 0 &&
            is_allocator(allocators, edge->target))
            via = edge->via;
    return via;
}

struct allocation_search {
    const struct allocators *allocators;
    GArray *found;
};

static void gather(void *owner, gint64 module, const struct pack *usage, const void *item,
                   const struct subject_meaning *meaning)
{
    const struct allocation_search *search = owner;
    struct catalog *catalog = search->allocators->catalog;
    const struct allocation_record *record = item;
    const struct user_record *user = pack_record(usage, USAGE_USERS, record->user);
    if (!user || meaning->pointer)
        return;
    const char *name = pack_text(usage, record->name);
    struct allocation_site made = {
        .function = user->is_global ? NULL
                                    : g_string_chunk_insert_const(
                                          catalog->strings, pack_text(usage, user->name) ?: ""),
        .variable = name ? g_string_chunk_insert_const(catalog->strings, name) : NULL,
        .location = catalog_location(catalog, usage_file(usage, record->file), record->line),
        .storage = record->storage,
        .count = record->count && record->count <= G_MAXINT64 ? (gint64)record->count : UNKNOWN,
    };
    if (record->storage == STORAGE_HEAP) {
        const char *called = allocator_of(search->allocators, module, record,
                                          pack_text(usage, record->symbol) ?: "");
        if (!called)
            return;
        made.allocator = made.variable ? g_steal_pointer(&made.variable) : called;
    }
    g_array_append_val(search->found, made);
}

static int compare_allocations(gconstpointer left, gconstpointer right)
{
    const struct allocation_site *a = left, *b = right;
    int order = location_compare(&a->location, &b->location);
    order = order ? order : text_compare(a->function, b->function);
    order = order ? order : text_compare(a->variable, b->variable);
    order = order ? order : text_compare(a->allocator, b->allocator);
    return order ? order : COMPARE(a->count, b->count);
}

GArray *catalog_allocations(const struct allocators *allocators, const GPtrArray *types)
{
    struct allocation_search search = {allocators, ARRAY_OF(struct allocation_site)};
    g_autoptr(GPtrArray) routes = catalog_routes(allocators->catalog, types, REACH_DIRECT);
    usage_visit_routes(allocators->catalog, routes,
                       &(struct usage_visitor){USAGE_ALLOCATIONS, gather, .owner = &search});
    array_sort_unique(search.found, compare_allocations);
    return search.found;
}
