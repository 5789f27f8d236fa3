/* daemon/calls/flow.h: which functions each cell may hold, and so what each call through a pointer
 * may reach.
 *
 * A function spreads from cell to cell along the modules' flows, and along those that each call
 * adds once its callee is known. The trail is lost in three ways, and then the signature decides:
 *
 *     the pool   A function was turned into data, or given to code outside the index. A pointer
 *                that comes from data or from outside may be any such function.
 *     erased     A function was stored as a pointer to void at an unknown address. It may be in any
 *                of those, and in a function pointer whose address was given away as one.
 *     unknown    Memory of no known type. What is read from it may be any function whose address
 *                is taken, and what is written to it may be in any cell. */
#ifndef TL_DAEMON_CALLS_FLOW_H
#define TL_DAEMON_CALLS_FLOW_H
#include "daemon/calls/graph.h"

/* Adds the edges of the calls through pointers and vtables. */
struct flow_state *flows_resolve(struct call_graph *graph);
void flow_state_free(struct flow_state *state);

/* The cell of a member_cell_key(); NO_NODE when no module touches it. */
guint32 member_cell(const struct flow_state *state, hash_id key);

/* Appends the nodes, as guint32, of the functions in the cell. Returns whether it may hold others,
 * whose trail was lost. */
bool cell_functions(const struct flow_state *state, guint32 cell, GArray *nodes);

/* New: the set of the cell, and of the parameters and variables to which its content is passed. */
GHashTable *cell_copies(const struct flow_state *state, guint32 cell);

/* The cell that a module's records mean by a position, or NO_NODE. */
guint32 module_cell(const struct call_module *module, guint32 position);
#endif
