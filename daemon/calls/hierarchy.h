/* daemon/calls/hierarchy.h: the methods that a virtual call may reach. A class is known by
 * id_of_ir_name(), so the instances of a template count as one. */
#ifndef TL_DAEMON_CALLS_HIERARCHY_H
#define TL_DAEMON_CALLS_HIERARCHY_H
#include "daemon/calls/graph.h"

struct hierarchy_index *hierarchy_new(const struct call_graph *graph);
void hierarchy_free(struct hierarchy_index *index);

/* A slot of the vtable whose pointer lies `offset` bytes into an object of a class. */
struct virtual_slot {
    hash_id class;     /* 0 when it is not known */
    gint32 offset;     /* may be ANY_OFFSET */
    guint32 slot;      /* as in a site_record */
    guint32 signature; /* of the call; 0 for any */
};

/* What a virtual call calls. */
struct virtual_slot hierarchy_slot_of(const struct hierarchy_index *index,
                                      const struct call_module *module,
                                      const struct site_record *site, const char **class_name);

/* New: the set of nodes, as guint32, in that slot of the class and of those derived from it. A
 * thunk comes with the method that it leads to. */
GArray *hierarchy_overriders(const struct call_graph *graph, struct virtual_slot slot);

/* The name of the method that the class, or a base of it, declares there; or NULL. */
const char *hierarchy_method_name(const struct hierarchy_index *index, struct virtual_slot slot);

/* New: a struct virtual_slot for each method of that name in the class or its bases. */
GArray *hierarchy_slots_named(const struct hierarchy_index *index, hash_id class, const char *name);

/* Whether an object of either class may be one of the other. */
bool hierarchy_are_related(const struct hierarchy_index *index, hash_id a, hash_id b);
#endif
