/* daemon/link/build.h: has workers carry out a complete plan. */
#ifndef TL_DAEMON_LINK_BUILD_H
#define TL_DAEMON_LINK_BUILD_H
#include "common/job.h"
#include "daemon/link/plan.h"

enum priority { PRIORITY_NORMAL, PRIORITY_IDLE };

/* Links the runs that the cache lacks, counting them in `runs_linked`, and then the program.
 * Returns the new path of its file in the cache. Finished runs stay there even when it fails. */
char *build_program(const struct plan *plan, enum priority priority, const struct job *job,
                    guint *runs_linked, GError **error);
#endif
