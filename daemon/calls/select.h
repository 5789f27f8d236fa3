/* daemon/calls/select.h: finds the functions that a user means. */
#ifndef TL_DAEMON_CALLS_SELECT_H
#define TL_DAEMON_CALLS_SELECT_H
#include "daemon/calls/graph.h"

/* New: the original nodes, as guint32, of a source name or its last parts, FILE:NAME or a symbol.
 * `cwd` may be NULL. */
GArray *functions_named(struct catalog *catalog, const char *text, const char *cwd);

/* New: the names of functions that are near `text`. */
GPtrArray *functions_near(struct catalog *catalog, const char *text);

/* Orders original nodes by place and name, which is the same in every equal index. */
int node_compare(struct catalog *catalog, guint32 a, guint32 b);
#endif
