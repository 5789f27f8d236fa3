/* daemon/link/live.h: a worker that keeps a linked program, and what that was made from. One thread
 * at a time may use it. */
#ifndef TL_DAEMON_LINK_LIVE_H
#define TL_DAEMON_LINK_LIVE_H
#include "common/job.h"
#include "daemon/link/plan.h"

struct live_link *live_new(void);
void live_free(struct live_link *live);

struct live_outcome {
    gint64 patched; /* how many changed modules were replaced; UNKNOWN if the program was linked
                       anew */
    char *obstacle; /* new: why it was, if there had been one to patch */
    guint runs_linked;
};

/* New: the path of the file of the cache that holds the plan's program. Keeps a reference to the
 * plan. */
char *live_update(struct live_link *live, struct plan *plan, const struct job *job,
                  struct live_outcome *outcome, GError **error);
#endif
