#include "daemon/analysis/dead_code.h"

#include "common/each.h"
#include "common/system_files.h"
#include "daemon/analysis/roots.h"
#include "daemon/calls/join.h"
#include "store/program.h"

/* New: whether each node is reached. A pointer can only hold a function whose address living code
 * takes, so calls through pointers need not be followed, and no doubt about them matters. */
static bool *find_living(const struct call_graph *graph, GArray *queue)
{
    bool *is_alive = g_new0(bool, graph->nodes->len + 1);
    EACH(const guint32, root, queue)
        is_alive[*root] = true;
    for (guint i = 0; i < queue->len; i++) {
        guint32 node = g_array_index(queue, guint32, i);
        EACH_EDGE(edge, graph, &graph->by_owner, node) {
            if (edge->kind == CALL_VIRTUAL || edge->kind == CALL_INDIRECT || is_alive[edge->target])
                continue;
            is_alive[edge->target] = true;
            g_array_append_val(queue, edge->target);
        }
    }
    return is_alive;
}

/* The instances of a template, and the copies of a static, can only be deleted together. */
static gpointer text_key(const struct call_node *node)
{
    return ID_KEY(id_add_number(id_add_number(node->file, node->line),
                                (guintptr)namesake_key(node->name ?: node->symbol)));
}

static bool can_be_deleted(struct catalog *catalog, guint32 number, const GArray *asked)
{
    const struct call_node *node = CALL_NODE(catalog->calls, number);
    if (!(node->flags & ENTITY_DEFINED) || node->flags & (ENTITY_GENERATED | ENTITY_FOLDED) ||
        node->aliasee != number)
        return false;
    gint64 module = CALL_MODULE(catalog->calls, node->module)->id;
    const char *file = node_location(catalog, node).file;
    if (asked && !id_set_has(asked, module))
        return false;
    return file ? !file_is_system(file) : !catalog_module(catalog, module)->debug_info;
}

struct dead_code catalog_dead_code(struct catalog *catalog, const GArray *roots, GPtrArray *notes)
{
    const struct call_graph *graph = catalog_calls(catalog);
    g_autoptr(GArray) queue = g_array_copy((GArray *)roots);
    catalog_add_roots(catalog, queue, notes);
    g_autofree bool *is_alive = find_living(graph, queue);
    g_autoptr(GHashTable) living_texts = id_table_new(NULL);
    EACH(const guint32, node, queue)
        if (CALL_NODE(graph, *node)->file)
            g_hash_table_add(living_texts, text_key(CALL_NODE(graph, *node)));
    g_autoptr(GArray) asked =
        catalog->asked == catalog->program ? NULL : program_module_set(catalog->db, catalog->asked);
    struct dead_code dead = {catalog_own_array(catalog, ARRAY_OF(struct function_at)),
                             catalog_own_array(catalog, ARRAY_OF(struct function_at))};
    for (guint32 i = 0; i < graph->nodes->len; i++) {
        const struct call_node *node = CALL_NODE(graph, i);
        if (!is_alive[i] && !g_hash_table_contains(living_texts, text_key(node)) &&
            can_be_deleted(catalog, i, asked))
            functions_add(catalog, i, node_location(catalog, node),
                          node->flags & ENTITY_FUNCTION ? dead.functions : dead.globals);
    }
    functions_normalize(dead.functions);
    functions_normalize(dead.globals);
    return dead;
}
