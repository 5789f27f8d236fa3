/* daemon/catalog/related.h: how types lead to each other. */
#ifndef TL_DAEMON_CATALOG_RELATED_H
#define TL_DAEMON_CATALOG_RELATED_H
#include "daemon/catalog/layout.h"

enum relation { RELATION_BASE, RELATION_EMBEDS, RELATION_POINTS, RELATIONS };

enum relation member_relation(const struct member *member);

/* New and sorted: the types that `type` derives from, embeds or points to; and those that do so to
 * `type`. A member's type without a name is looked through. */
GPtrArray *type_targets(struct catalog *catalog, struct type *type, enum relation relation);
GPtrArray *type_sources(struct catalog *catalog, struct type *type, enum relation relation);

/* New: the set of these struct type, and of all that they derive from or embed, however deep. */
GHashTable *types_with_parts(struct catalog *catalog, const GPtrArray *types);

/* New: for each struct type that is, derives from or embeds some of `types`, however deep, a
 * GPtrArray of those. */
GHashTable *types_by_holder(struct catalog *catalog, const GPtrArray *types);

/* How one type leads to the type asked for. */
struct route {
    struct type *type;
    const struct route *next; /* the type that it holds or points to; NULL for the one asked for */
    guint rank;               /* its position among all routes */
};

enum reach { REACH_DIRECT, REACH_HOLDERS, REACH_POINTERS };

/* New: a struct route for each of `types`, then for each type that leads to them, nearest first. */
GPtrArray *catalog_routes(struct catalog *catalog, const GPtrArray *types, enum reach reach);
#endif
