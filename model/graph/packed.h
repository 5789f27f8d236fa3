/* model/graph/packed.h: nodes on their way into a pack, and out of it.
 *
 * A pack has all the nodes that lead from its members or symbols to a record or an enum. There it
 * ends with a reference, which only the catalog can resolve. So no pack needs another. */
#ifndef TL_MODEL_GRAPH_PACKED_H
#define TL_MODEL_GRAPH_PACKED_H
#include "model/graph/graph.h"

/* What a reference holds: the key, as it must where modules share the pack; or else the best that
 * this module knows, which is the id of a defined type. */
enum reference_kind { REFER_BY_KEY, REFER_BY_SUBJECT };

typedef struct node_writer {
    struct type_graph *graph;
    struct pack_builder *pack;
    enum reference_kind references;
    GHashTable *written;
} node_writer;

struct node_writer node_writer_of(struct type_graph *graph, struct pack_builder *pack,
                                  enum reference_kind references);
void node_writer_clear(struct node_writer *writer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(node_writer, node_writer_clear)

/* Returns the number by which records refer to the node. The graph's types have been named. */
guint32 node_write(struct node_writer *writer, struct type_node *type);

/* The nodes of a pack, which are made in the graph's memory when they are first asked for. Their
 * strings are the pack's. */
struct unpacked_nodes *nodes_unpack(struct type_graph *graph, const struct pack *pack);
/* NULL for void, and for a number that the pack does not have. */
struct type_node *node_numbered(struct unpacked_nodes *nodes, guint32 number);

/* New: a hash for each node number, 0 included. Nodes of any two packs have the same one when they
 * differ only in typedefs, qualifiers, the spelling of scalars, and what is known of a named type.
 */
hash_id *nodes_fingerprints(const struct pack *pack);
#endif
