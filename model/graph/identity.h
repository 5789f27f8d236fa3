/* model/graph/identity.h: the names and ids of source types.
 *
 * An id hashes a type's name, size and members. A member's reference to another named type is
 * hashed by that name alone, so cycles end there, a declaration counts as much as a definition, and
 * a difference in one type does not spread to those that point at it. */
#ifndef TL_MODEL_GRAPH_IDENTITY_H
#define TL_MODEL_GRAPH_IDENTITY_H
#include "model/graph/graph.h"

/* Names every type. Call it once, when the graph is complete, and before the rest. */
void identity_assign(struct type_graph *graph);

/* `name`, preceded by those of the scope and the scopes around it. */
const char *identity_qualify(struct type_graph *graph, struct scope *scope, const char *name);

hash_id identity_key(struct type_graph *graph, struct type_node *type);
hash_id identity_id(struct type_graph *graph, struct type_node *type);

/* The id of a defined type, the key of a declared one. */
hash_id identity_subject(struct type_graph *graph, struct type_node *type);

/* The parts of a member's record that are numbers. */
struct member_record identity_member(struct type_graph *graph, const struct node_member *member);

/* The module's records that have this id_of_ir_name(), which may be that of a C++ identifier. */
const GSList *identity_records_named(struct type_graph *graph, hash_id ir_name);
#endif
