#include "daemon/calls/listing.h"

#include <string.h>

#include "common/each.h"
#include "daemon/calls/select.h"

static guint32 original_of(const struct call_graph *graph, guint32 node)
{
    return node == NO_NODE ? NO_NODE : CALL_NODE(graph, node)->original;
}

static void add_call(struct catalog *catalog, const struct call_edge *edge, GArray *calls)
{
    const struct call_graph *graph = catalog->calls;
    const struct call_node *callee =
        edge->target == NO_NODE ? NULL : CALL_NODE(graph, edge->target);
    struct call call = {
        .caller = node_name(catalog, CALL_NODE(graph, edge->author)),
        .caller_symbol = CALL_NODE(graph, edge->owner)->symbol,
        .callee = callee ? node_name(catalog, callee) : NULL,
        .callee_symbol = callee ? callee->symbol : NULL,
        .via = edge->via,
        .location = point_location(catalog, CALL_MODULE(graph, edge->module), edge->point),
        .from = original_of(graph, edge->author),
        .to = original_of(graph, edge->target),
        .column = edge->point->column,
        .kind = edge->kind,
    };
    g_array_append_val(calls, call);
}

static int compare_calls(gconstpointer left, gconstpointer right, gpointer catalog)
{
    const struct call *a = left, *b = right;
    int order = node_compare(catalog, a->from, b->from);
    order = order ? order : location_compare(&a->location, &b->location);
    order = order ? order : COMPARE(a->column, b->column);
    order = order ? order : COMPARE(a->kind, b->kind);
    order = order ? order : text_compare(a->via, b->via);
    order = order ? order : text_compare(a->callee, b->callee);
    order = order ? order : node_compare(catalog, a->to, b->to);
    order = order ? order : text_compare(a->caller_symbol, b->caller_symbol);
    return order ? order : text_compare(a->callee_symbol, b->callee_symbol);
}

/* Sorts the calls from `first` on, and drops repeats. */
static void normalize_from(struct catalog *catalog, GArray *calls, guint first)
{
    if (calls->len < first + 2)
        return;
    struct call *all = &g_array_index(calls, struct call, 0);
    qsort_r(all + first, calls->len - first, sizeof *all, compare_calls, catalog);
    guint kept = first + 1;
    for (guint i = kept; i < calls->len; i++)
        if (compare_calls(&all[kept - 1], &all[i], catalog) != 0)
            all[kept++] = all[i];
    g_array_set_size(calls, kept);
}

/* Appends one function's calls. `last_kind` is the last enum call_kind that counts. */
static void add_calls_of(struct catalog *catalog, guint32 function, enum call_direction direction,
                         enum call_kind last_kind, GArray *calls)
{
    const struct call_graph *graph = catalog->calls;
    guint first = calls->len;
    EACH_COPY(copy, graph, function)
        EACH_EDGE(edge, graph, direction == TOWARDS_CALLERS ? &graph->by_target : &graph->by_author,
                  copy)
            if (edge->kind <= last_kind)
                add_call(catalog, edge, calls);
    normalize_from(catalog, calls, first);
}

guint32 call_other(const struct call *call, enum call_direction direction)
{
    return direction == TOWARDS_CALLERS ? call->from : call->to;
}

/* A function that the search has reached, and where its calls lie among all that were found. */
struct branch {
    guint32 function, depth;
    guint first, end;
    guint parent_call; /* one more than the call that led here */
    guint child;       /* the next of its branches to be listed */
};

static void grow_branches(struct catalog *catalog, struct call_search search, GArray *branches,
                          GHashTable *reached, GArray *found)
{
    for (guint i = 0; i < branches->len; i++) {
        struct branch branch = g_array_index(branches, struct branch, i);
        branch.first = found->len;
        branch.child = branches->len;
        add_calls_of(catalog, branch.function, search.direction,
                     search.only_direct ? CALL_DIRECT : CALL_ADDRESS, found);
        branch.end = found->len;
        g_array_index(branches, struct branch, i) = branch;
        for (guint at = branch.first; at < branch.end; at++) {
            struct call *call = &g_array_index(found, struct call, at);
            guint32 other = call_other(call, search.direction);
            call->depth = branch.depth;
            if (branch.depth >= search.depth || other == NO_NODE || call->kind == CALL_ADDRESS ||
                !g_hash_table_add(reached, GUINT_TO_POINTER(other)))
                continue;
            guint last = at + 1;
            while (last < branch.end && call_other(call + (last - at), search.direction) == other)
                last++;
            g_array_append_vals(branches,
                                &(struct branch){other, branch.depth + 1, .parent_call = last}, 1);
        }
    }
}

GArray *calls_around(struct catalog *catalog, const GArray *functions, struct call_search search)
{
    g_autoptr(GArray) branches = ARRAY_OF(struct branch), found = ARRAY_OF(struct call),
                      open = ARRAY_OF(guint);
    g_autoptr(GHashTable) reached = g_hash_table_new(NULL, NULL);
    EACH(const guint32, function, functions) {
        g_hash_table_add(reached, GUINT_TO_POINTER(*function));
        g_array_append_vals(branches, &(struct branch){*function, .depth = 1}, 1);
    }
    grow_branches(catalog, search, branches, reached, found);
    GArray *calls = ARRAY_OF(struct call);
    for (guint i = functions->len; i-- > 0;)
        g_array_append_val(open, i);
    while (open->len) {
        struct branch *branch =
            &g_array_index(branches, struct branch, g_array_index(open, guint, open->len - 1));
        if (branch->first == branch->end) {
            g_array_set_size(open, open->len - 1);
            continue;
        }
        g_array_append_vals(calls, &g_array_index(found, struct call, branch->first++), 1);
        if (branch->child < branches->len &&
            g_array_index(branches, struct branch, branch->child).parent_call == branch->first)
            g_array_append_vals(open, &(guint){branch->child++}, 1);
    }
    return calls;
}

/* New: for each original node, one more than the number of calls to one of `goals`; or 0. */
static guint32 *distances_to(const struct call_graph *graph, const GArray *goals,
                             enum call_kind last_kind)
{
    guint32 *distances = g_new0(guint32, graph->nodes->len);
    g_autoptr(GArray) queue = g_array_copy((GArray *)goals);
    EACH(const guint32, goal, goals)
        distances[*goal] = 1;
    for (guint i = 0; i < queue->len; i++) {
        guint32 function = g_array_index(queue, guint32, i);
        EACH_COPY(copy, graph, function)
            EACH_EDGE(edge, graph, &graph->by_target, copy) {
                guint32 caller = original_of(graph, edge->author);
                if (edge->kind > last_kind || distances[caller])
                    continue;
                distances[caller] = distances[function] + 1;
                g_array_append_val(queue, caller);
            }
    }
    return distances;
}

/* Of equally short ways, the one that is surest to be taken. */
static int doubt_of(const struct call *call)
{
    return call->kind + (call->kind == CALL_INDIRECT && !call->via);
}

static const struct call *best_step(const GArray *calls, const guint32 *distances)
{
    const struct call *best = NULL;
    EACH(const struct call, call, calls)
        if (call->to != NO_NODE && distances[call->to] &&
            (!best || distances[call->to] < distances[best->to] ||
             (distances[call->to] == distances[best->to] && doubt_of(call) < doubt_of(best))))
            best = call;
    return best;
}

GArray *calls_between(struct catalog *catalog, const GArray *from, const GArray *to,
                      bool only_direct)
{
    enum call_kind last_kind = only_direct ? CALL_DIRECT : CALL_INDIRECT;
    g_autofree guint32 *distances = distances_to(catalog->calls, to, last_kind);
    g_autoptr(GArray) steps = ARRAY_OF(struct call);
    EACH(const guint32, function, from)
        add_calls_of(catalog, *function, TOWARDS_CALLEES, last_kind, steps);
    GArray *chain = ARRAY_OF(struct call);
    for (const struct call *best; (best = best_step(steps, distances));) {
        struct call step = *best;
        step.depth = chain->len + 1;
        g_array_append_val(chain, step);
        g_array_set_size(steps, 0);
        if (distances[step.to] > 1)
            add_calls_of(catalog, step.to, TOWARDS_CALLEES, last_kind, steps);
    }
    return chain;
}

GArray *calls_named(struct catalog *catalog, const char *name, enum call_direction direction)
{
    const struct call_graph *graph = catalog_calls(catalog);
    GArray *calls = ARRAY_OF(struct call);
    for (guint32 i = 0; i < graph->nodes->len; i++)
        if (original_of(graph, i) == i &&
            g_str_equal(node_name(catalog, CALL_NODE(graph, i)), name))
            add_calls_of(catalog, i, direction, CALL_ADDRESS, calls);
    return calls;
}

GArray *calls_all(struct catalog *catalog)
{
    const struct call_graph *graph = catalog_calls(catalog);
    GArray *calls = ARRAY_OF(struct call);
    for (guint32 i = 0; i < graph->nodes->len; i++)
        if (original_of(graph, i) == i)
            add_calls_of(catalog, i, TOWARDS_CALLEES, CALL_ADDRESS, calls);
    return calls;
}
