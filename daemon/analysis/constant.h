/* daemon/analysis/constant.h: the number that a user writes as 4, 0x10, -1 or DIRTY|LOCKED. */
#ifndef TL_DAEMON_ANALYSIS_CONSTANT_H
#define TL_DAEMON_ANALYSIS_CONSTANT_H
#include "daemon/catalog/layout.h"

/* An enumerator is looked for first in `own`, the enum of the field concerned, which may be NULL.
 */
bool catalog_constant(struct catalog *catalog, const char *text, struct type *own, guint64 *value,
                      GError **error);
#endif
