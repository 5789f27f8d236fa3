/* daemon/link/older.h: links with the tools of an older LLVM, whose bitcode typelink's own cannot
 * write. */
#ifndef TL_DAEMON_LINK_OLDER_H
#define TL_DAEMON_LINK_OLDER_H
#include "daemon/link/plan.h"

enum { OLDEST_LLVM = 14 };

/* New: the path of a file of the cache with the program of a complete plan. Fails with ERROR_LINK
 * for a module that is newer, and with ERROR_INVALID_PARAMS when a tool is missing. */
char *link_with_older(const struct plan *plan, int version, bool as_text, GError **error);
#endif
