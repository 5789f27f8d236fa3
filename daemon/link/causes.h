/* daemon/link/causes.h: why a program does not link, in terms of its modules. LLVM names only the
 * first cause, and by then the modules have been merged. Plans are complete. */
#ifndef TL_DAEMON_LINK_CAUSES_H
#define TL_DAEMON_LINK_CAUSES_H
#include "daemon/link/linker.h"
#include "daemon/link/plan.h"

/* Fails with ERROR_LINK on what can be seen without linking: no modules, mixed targets, or
 * duplicate symbols. `duplicates` is as for linker_acquire(), here and below, but may not be NULL.
 */
bool causes_check(const struct plan *plan, GArray **duplicates, GError **error);

/* Replaces LLVM's message in `error` with a better one, where it knows the cause. */
void causes_explain(const struct plan *plan, const struct job *job, GArray **duplicates,
                    GError **error);
#endif
