/* daemon/catalog/select.h: finds the types that a user means. */
#ifndef TL_DAEMON_CATALOG_SELECT_H
#define TL_DAEMON_CATALOG_SELECT_H
#include "daemon/catalog/type.h"

/* New: the sorted types that `text` names, which may be none. A relative FILE is tried against
 * `cwd`, which may be NULL, and then as the end of a path. */
GPtrArray *catalog_select(struct catalog *catalog, const char *text, const char *cwd);

/* New: names near `text`, or the ids that it is a prefix of. */
GPtrArray *catalog_suggest(struct catalog *catalog, const char *text);

/* Whether `tail` is the last parts of `path`. */
bool path_has_tail(const char *path, const char *tail);
#endif
