/* daemon/catalog/alignment.h: a type's alignment. Debug info has only what the source asks for, and
 * no word for "packed", so this takes what a module proves, and otherwise infers it. */
#ifndef TL_DAEMON_CATALOG_ALIGNMENT_H
#define TL_DAEMON_CATALOG_ALIGNMENT_H
#include "daemon/catalog/layout.h"

/* In bytes, or UNKNOWN. */
int member_align(struct catalog *catalog, const struct member *member);

/* Sets the alignments and `packed`, once the layout has its members. */
void layout_find_align(struct catalog *catalog, struct type *type, struct layout *layout);
#endif
