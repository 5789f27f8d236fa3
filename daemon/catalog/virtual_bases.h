/* daemon/catalog/virtual_bases.h: where a class's virtual bases lie.
 *
 * Debug info does not say, so this lays them out as the target's ABI does. If that does not give
 * the class its real size, their offsets stay unknown. */
#ifndef TL_DAEMON_CATALOG_VIRTUAL_BASES_H
#define TL_DAEMON_CATALOG_VIRTUAL_BASES_H
#include "daemon/catalog/layout.h"

/* Appends the virtual bases that the class has only through other bases. */
void virtual_bases_collect(struct catalog *catalog, struct type *type, struct layout *layout);

/* Call these once the alignments are known. The first is for all targets but Microsoft's. */
void itanium_bases_place(struct catalog *catalog, struct type *type, struct layout *layout);
void microsoft_bases_place(struct catalog *catalog, struct type *type, struct layout *layout);

/* Adds the member for the pointer to the table of virtual bases, unless a base has one. */
void microsoft_add_table_pointer(struct catalog *catalog, struct type *type, struct layout *layout);

/* What the two share. */

/* Bounds the walks over a hierarchy, which repeats a base once for each path to it. */
enum { MOST_HIERARCHY_STEPS = 1 << 14 };

struct member *virtual_member(const struct layout *layout, hash_id target);
/* NULL for a field, and for a base of which no one definition is known. */
const struct layout *layout_of_base(struct catalog *catalog, const struct member *member);
void virtual_bases_forget(struct layout *layout);
#endif
