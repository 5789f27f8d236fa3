/* daemon/analysis/interface.h: makes the exported snapshot: the exports, and the types that they
 * reach. */
#ifndef TL_DAEMON_ANALYSIS_INTERFACE_H
#define TL_DAEMON_ANALYSIS_INTERFACE_H
#include "daemon/analysis/headers.h"
#include "daemon/catalog/catalog.h"
#include "model/snapshot/snapshot.h"

struct interface_options {
    const struct public_headers *headers; /* may be NULL */
    /* Private types are marked and not made opaque. The new side of a diff needs that, since old
     * callers depend on what they saw, wherever it is defined now. */
    bool keeps_private;
};

/* New, with the catalog's strings. Sentences are added to `notes`. */
struct snapshot *catalog_interface(struct catalog *catalog, struct interface_options options,
                                   GPtrArray *notes);
#endif
