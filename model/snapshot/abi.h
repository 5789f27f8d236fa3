/* model/snapshot/abi.h: a type as a caller depends on it: without typedefs, qualifiers and
 * spellings.
 *
 * These are nodes of the type graph, of only five shapes. In a snapshot they read like this:
 *
 *     "i32", "u8", "f64", "bool8"             a scalar, named by its class and bits
 *     {"pointer": T}                          with "bits" for a pointer to member
 *     {"array": T, "count": 4}                with "vector" for one
 *     {"result": T, "parameters": [T], ...}   with "variadic", "method" and "convention"; null is
 * void
 *     {"record": "point"}, {"enum": "mode"}   the label of an outline, which is the node's origin
 *
 * An export's own function also has "spelled": its result and parameters as text.
 * A record or enum without an outline has "opaque", which says why, and "bits" if it is held by
 * value.
 * */
#ifndef TL_MODEL_SNAPSHOT_ABI_H
#define TL_MODEL_SNAPSHOT_ABI_H
#include "common/json.h"
#include "model/graph/graph.h"

/* In a node's flags. */
enum abi_flag {
    ABI_VARIADIC = 1 << 0,
    ABI_METHOD = 1 << 2,  /* its first parameter is `this` */
    ABI_PRIVATE = 1 << 1, /* it has no outline since it is not in the public headers */
};

/* The node for a basic type. */
struct type_node *abi_scalar(struct type_graph *graph, const struct type_node *basic);
bool abi_is_floating(const struct type_node *scalar);

cJSON *abi_json(const struct type_node *type);

/* Sets `valid` to false for JSON of another form. Appends each reference to `references`. */
struct type_node *abi_from_json(struct type_graph *graph, const cJSON *json, GPtrArray *references,
                                bool *valid);
#endif
