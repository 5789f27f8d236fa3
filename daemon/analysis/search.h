/* daemon/analysis/search.h: finds types by part of their name or by a field's, and reads no others.
 */
#ifndef TL_DAEMON_ANALYSIS_SEARCH_H
#define TL_DAEMON_ANALYSIS_SEARCH_H
#include "daemon/catalog/type.h"

struct search_match {
    struct type *type;
    const char *name; /* its own, or a typedef's */
};

/* New: the best `most` struct search_match among the types with a known definition, ignoring ASCII
 * case: whole names, then those that start with `query`, then those that contain it, each shortest
 * first. Only when there are none, the names that have its characters in order. */
GArray *catalog_search(struct catalog *catalog, const char *query, guint most);

struct field_owner {
    struct type *type;
    const char *path;
};

/* New: a struct field_owner for each field of this name; none when there are more than `most`. */
GArray *catalog_field_owners(struct catalog *catalog, const char *name, guint most);
#endif
