/* daemon/calls/join.h: from the modules' entities to nodes, by the linker's rules. */
#ifndef TL_DAEMON_CALLS_JOIN_H
#define TL_DAEMON_CALLS_JOIN_H
#include "daemon/calls/graph.h"

/* Fills in the modules and the nodes, and adds the edges that name their targets. */
void join_modules(struct call_graph *graph, struct catalog *catalog);

/* The key in `namesakes`. */
gpointer namesake_key(const char *name);
#endif
