/* daemon/link/slice.h: finds the modules that a slice needs. It may take too many, since the worker
 * makes the exact cut. */
#ifndef TL_DAEMON_LINK_SLICE_H
#define TL_DAEMON_LINK_SLICE_H
#include "daemon/catalog/catalog.h"
#include "daemon/link/plan.h"

/* Narrows a new plan of the catalog's snapshot to the wish's roots.
 * Fails with ERROR_NOT_FOUND for an unknown root. */
bool plan_slice(struct plan *plan, struct catalog *catalog, const struct link_wish *wish,
                GError **error);
#endif
