/* daemon/catalog/virtual_bases.h: where a complete object keeps its virtual bases.
 *
 * Debug info does not say, so this follows the Itanium C++ ABI, and keeps the result only if it
 * arrives at the class's real size. */
#ifndef TL_DAEMON_CATALOG_VIRTUAL_BASES_H
#define TL_DAEMON_CATALOG_VIRTUAL_BASES_H
#include "daemon/catalog/layout.h"

/* Appends a member for each virtual base that the class has only through other bases. */
void virtual_bases_collect(struct catalog *catalog, struct type *type, struct layout *layout);

/* Fills in their offsets. Needs the class's alignment. */
void virtual_bases_place(struct catalog *catalog, struct type *type, struct layout *layout);
#endif
