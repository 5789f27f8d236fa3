/* daemon/catalog/nodes.h: the nodes of a module's symbols and classes, and the types that they
 * refer to. */
#ifndef TL_DAEMON_CATALOG_NODES_H
#define TL_DAEMON_CATALOG_NODES_H
#include "daemon/catalog/type.h"

/* The node with this number in the pack of a mention. */
struct type_node *mention_node(struct catalog *catalog, const struct mention *mention,
                               guint32 number);

/* The one type that a reference means to a set of modules; NULL when it has none, or several. */
struct type *node_referent(struct catalog *catalog, const struct type_node *reference,
                           const GArray *modules);

/* What the module with the lowest path says of a class. */
struct class_facts {
    enum passing passing;
    const GArray *virtuals; /* struct virtual_method, by slot */
    gint64 module;
};
struct class_facts type_class_facts(struct catalog *catalog, struct type *type);
#endif
