/* daemon/calls/graph.h: who calls what, in all the modules of one view.
 *
 * It is made from the modules' facts when first asked for, and never changes. Requests share it
 * until the index changes, so it holds nothing of a catalog's. */
#ifndef TL_DAEMON_CALLS_GRAPH_H
#define TL_DAEMON_CALLS_GRAPH_H
#include "daemon/catalog/catalog.h"
#include "model/calls.h"

/* Nodes, cells and edges are referred to by their position. */
#define NO_NODE G_MAXUINT32

/* A function or variable: one for each name that modules share, and one for each static. */
struct call_node {
    const char *symbol;
    const char *name; /* in the debug info; may be NULL */
    hash_id file;
    pointees parameters;
    guint32 line, signature;
    guint32 flags;    /* enum entity_flag */
    guint32 module;   /* of its first definition that counts */
    guint32 aliasee;  /* the node behind all aliases; itself if it is none */
    guint32 original; /* the first node that was compiled from the same text */
    guint32 copy;     /* the next such node, or NO_NODE */
    guint32
        namesake; /* of an original: the next one whose name has the same last part, or NO_NODE */
};

/* In the order of the contract's kinds; the last is any other need of one symbol for another. */
enum call_kind { CALL_DIRECT, CALL_VIRTUAL, CALL_INDIRECT, CALL_ADDRESS, CALL_NONE };

struct call_edge {
    guint32 author; /* the function in whose text it stands */
    guint32 owner;  /* the definition that holds it */
    guint32 target; /* NO_NODE for a call with no known callee */
    guint32 module : 27, kind : 4;
    guint32 is_returned : 1; /* see REFERENCE_RETURNED_CALL */
    const struct source_point *point;
    const char *via;
};

struct call_module {
    gint64 id;
    struct pack pack;
    guint32 *nodes;  /* for each entity */
    bool *is_unused; /* for each entity: it is a definition that the link drops */
    guint32 *cells;  /* for each cell; see flow.h */
};

/* The edges of node n are edges[order[starts[n]]] up to edges[order[starts[n + 1]]]. */
struct edge_index {
    guint32 *starts, *order;
};

typedef struct call_graph {
    GArray *modules, *nodes, *edges;
    GHashTable *positions; /* a module's number in the store -> one more than its position */
    GHashTable *shared;    /* symbol -> one more than its node */
    GHashTable *namesakes; /* a hash of a name's last part -> one more than the first such node */
    struct edge_index by_author, by_owner, by_target;
    struct hierarchy_index *classes;
    struct flow_state *flows;
    GPtrArray *packs;
    GStringChunk *strings;
} call_graph;

#define CALL_NODE(graph, number) (&g_array_index((graph)->nodes, struct call_node, number))
#define CALL_MODULE(graph, number) (&g_array_index((graph)->modules, struct call_module, number))

#define EACH_EDGE(edge, graph, index, node)                                        \
    for (const guint32 *edge##_at = (index)->order + (index)->starts[node],        \
                       *edge##_end = (index)->order + (index)->starts[(node) + 1]; \
         edge##_at < edge##_end; edge##_at++)                                      \
        EACH_RECORD(const struct call_edge, edge,                                  \
                    &g_array_index((graph)->edges, struct call_edge, *edge##_at), 1)

/* Each module has its own copy of a header's static, and a constructor has several forms. */
#define EACH_COPY(item, graph, original) \
    for (guint32 item = (original); item != NO_NODE; item = CALL_NODE(graph, item)->copy)

/* The graph of the catalog's view, which lasts as long as the catalog. */
const struct call_graph *catalog_calls(struct catalog *catalog);

/* Call now and then, so that a graph that nobody asks for gives its memory back; with `all` before
 * the process ends. */
void call_graphs_rest(bool all);

/* The node of a module's entity; NO_NODE if it has no such entity. */
guint32 module_node(const struct call_module *module, guint32 entity);
/* The same by the module's number in the store, and the entity's symbol. */
guint32 module_node_named(const struct call_graph *graph, gint64 module, const char *symbol);
/* The node that modules share under this symbol, or NO_NODE. */
guint32 shared_node(const struct call_graph *graph, const char *symbol);

const char *call_kind_name(enum call_kind kind);
/* Its name in the source, as far as it is known. */
const char *node_name(struct catalog *catalog, const struct call_node *node);
struct location node_location(struct catalog *catalog, const struct call_node *node);
struct location point_location(struct catalog *catalog, const struct call_module *module,
                               const struct source_point *point);
#endif
