#include "daemon/calls/graph.h"

#include "common/each.h"
#include "daemon/calls/flow.h"
#include "daemon/calls/hierarchy.h"
#include "daemon/calls/join.h"
#include "model/name.h"

enum { MOST_KEPT = 4 };
#define REST_AFTER_MICROSECONDS (10 * G_TIME_SPAN_MINUTE)

guint32 module_node(const struct call_module *module, guint32 entity)
{
    return entity < module->pack.sections[CALLS_ENTITIES].count ? module->nodes[entity] : NO_NODE;
}

guint32 module_node_named(const struct call_graph *graph, gint64 module, const char *symbol)
{
    guint position = GPOINTER_TO_UINT(g_hash_table_lookup(graph->positions, ID_KEY(module)));
    const struct call_module *found = position ? CALL_MODULE(graph, position - 1) : NULL;
    for (guint32 i = 0; found && module_node(found, i) != NO_NODE; i++)
        if (g_str_equal(CALL_NODE(graph, found->nodes[i])->symbol, symbol))
            return found->nodes[i];
    return NO_NODE;
}

guint32 shared_node(const struct call_graph *graph, const char *symbol)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(graph->shared, symbol)) - 1;
}

const char *call_kind_name(enum call_kind kind)
{
    static const char *const names[] = {"direct", "virtual", "indirect", "address"};
    return names[kind];
}

const char *node_name(struct catalog *catalog, const struct call_node *node)
{
    if (node->name || node->symbol[0] != '_')
        return node->name ? node->name : node->symbol + (node->symbol[0] == '\1');
    g_autofree char *name = demangle(node->symbol, false);
    return g_string_chunk_insert_const(catalog->strings, name);
}

struct location node_location(struct catalog *catalog, const struct call_node *node)
{
    return catalog_location(catalog, node->file, node->line);
}

struct location point_location(struct catalog *catalog, const struct call_module *module,
                               const struct source_point *point)
{
    const hash_id *file = pack_record(&module->pack, CALLS_FILES, point->file);
    return catalog_location(catalog, file ? *file : 0, point->line);
}

/* `member` is the offset of the node in an edge. */
static struct edge_index index_edges(const struct call_graph *graph, size_t member)
{
    guint count = graph->nodes->len;
    struct edge_index index = {g_new0(guint32, count + 2), g_new(guint32, graph->edges->len + 1)};
    for (int pass = 0; pass < 2; pass++) {
        for (guint i = 0; i < graph->edges->len; i++) {
            guint32 node =
                G_STRUCT_MEMBER(guint32, &g_array_index(graph->edges, struct call_edge, i), member);
            if (node != NO_NODE && pass == 0)
                index.starts[node + 2]++;
            else if (node != NO_NODE)
                index.order[index.starts[node + 1]++] = i;
        }
        for (guint node = 2; pass == 0 && node < count + 2; node++)
            index.starts[node] += index.starts[node - 1];
    }
    return index;
}

static void graph_clear(gpointer data)
{
    struct call_graph *graph = data;
    EACH(struct call_module, module, graph->modules) {
        g_free(module->nodes);
        g_free(module->is_unused);
        g_free(module->cells);
    }
    const struct edge_index indexes[] = {graph->by_author, graph->by_owner, graph->by_target};
    EACH_RECORD(const struct edge_index, index, indexes, G_N_ELEMENTS(indexes)) {
        g_free(index->starts);
        g_free(index->order);
    }
    flow_state_free(graph->flows);
    hierarchy_free(graph->classes);
    g_array_unref(graph->modules);
    g_array_unref(graph->nodes);
    g_array_unref(graph->edges);
    g_hash_table_unref(graph->positions);
    g_hash_table_unref(graph->shared);
    g_hash_table_unref(graph->namesakes);
    g_ptr_array_unref(graph->packs);
    g_string_chunk_free(graph->strings);
}

static void graph_release(gpointer graph)
{
    g_atomic_rc_box_release_full(graph, graph_clear);
}

static struct call_graph *graph_build(struct catalog *catalog)
{
    struct call_graph *graph = g_atomic_rc_box_new(struct call_graph);
    *graph = (struct call_graph){
        ARRAY_OF(struct call_module),
        ARRAY_OF(struct call_node),
        g_array_new(false, false, sizeof(struct call_edge)),
        id_table_new(NULL),
        g_hash_table_new(g_str_hash, g_str_equal),
        id_table_new(NULL),
        .packs = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref),
        .strings = g_string_chunk_new(1 << 12),
    };
    join_modules(graph, catalog);
    graph->classes = hierarchy_new(graph);
    graph->flows = flows_resolve(graph);
    graph->by_author = index_edges(graph, offsetof(struct call_edge, author));
    graph->by_owner = index_edges(graph, offsetof(struct call_edge, owner));
    graph->by_target = index_edges(graph, offsetof(struct call_edge, target));
    return graph;
}

struct kept_graph {
    struct call_graph *graph;
    const struct store *store;
    guint64 generation;
    gint64 program, last_used;
};

G_LOCK_DEFINE_STATIC(kept);
static struct kept_graph kept[MOST_KEPT];

static void drop(struct kept_graph *entry)
{
    g_clear_pointer(&entry->graph, graph_release);
    entry->last_used = 0;
}

/* Needs the lock. */
static struct call_graph *find_or_build(struct catalog *catalog)
{
    struct kept_graph *oldest = kept;
    EACH_RECORD(struct kept_graph, entry, kept, MOST_KEPT) {
        if (entry->store != catalog->store || entry->generation < catalog->generation)
            drop(entry);
        if (entry->graph && entry->generation == catalog->generation &&
            entry->program == catalog->program) {
            entry->last_used = g_get_monotonic_time();
            return g_atomic_rc_box_acquire(entry->graph);
        }
        oldest = entry->last_used < oldest->last_used ? entry : oldest;
    }
    struct call_graph *graph = graph_build(catalog);
    if (!catalog->db->error && catalog->generation == store_generation(catalog->store)) {
        drop(oldest);
        *oldest =
            (struct kept_graph){g_atomic_rc_box_acquire(graph), catalog->store, catalog->generation,
                                catalog->program, g_get_monotonic_time()};
    }
    return graph;
}

const struct call_graph *catalog_calls(struct catalog *catalog)
{
    if (!catalog->calls) {
        G_LOCK(kept);
        catalog->calls = find_or_build(catalog);
        G_UNLOCK(kept);
        g_ptr_array_add(
            catalog_own_pointers(catalog, g_ptr_array_new_with_free_func(graph_release)),
            catalog->calls);
    }
    return catalog->calls;
}

void call_graphs_rest(bool all)
{
    if (!G_TRYLOCK(kept))
        return;
    EACH_RECORD(struct kept_graph, entry, kept, MOST_KEPT)
        if (all || g_get_monotonic_time() - entry->last_used > REST_AFTER_MICROSECONDS)
            drop(entry);
    G_UNLOCK(kept);
}
