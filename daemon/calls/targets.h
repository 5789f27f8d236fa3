/* daemon/calls/targets.h: what a member or a virtual method may be, and who calls through it. */
#ifndef TL_DAEMON_CALLS_TARGETS_H
#define TL_DAEMON_CALLS_TARGETS_H
#include "daemon/calls/graph.h"
#include "daemon/catalog/fields.h"

struct function_at {
    const char *function, *symbol;
    struct location location;
    guint32 node;
};

void functions_add(struct catalog *catalog, guint32 number, struct location location, GArray *list);
/* Sorts them by place, and drops repeats. */
void functions_normalize(GArray *list);

/* Both lists hold struct function_at. A target's place is that of the store, or for a method its
 * own. */
struct targets {
    GArray *targets, *sites;
    bool is_open; /* the member may hold other functions too, whose trail was lost */
};

/* Empty lists, which the catalog owns. */
struct targets targets_new(struct catalog *catalog);

void targets_add_field(struct catalog *catalog, const struct type *type, const struct field *field,
                       struct targets *found);
/* New: only the sorted names, which needs no pass over the modules. */
GPtrArray *targets_names(struct catalog *catalog, const struct type *type, gint64 bit_offset);
/* Returns whether the class has such a virtual method. */
bool targets_add_method(struct catalog *catalog, const struct type *type, const char *name,
                        struct targets *found);

#endif
