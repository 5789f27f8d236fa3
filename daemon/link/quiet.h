/* daemon/link/quiet.h: a thread that does a chore whenever the index has been quiet for a while. */
#ifndef TL_DAEMON_LINK_QUIET_H
#define TL_DAEMON_LINK_QUIET_H
#include "common/job.h"

struct quiet;

/* The chore is due at the start, after each change, and when a disturbance has cancelled its job.
 */
struct quiet *quiet_new(void (*chore)(void *owner, const struct job *job), void *owner);
/* Cancels the chore, and waits for it. */
void quiet_free(struct quiet *quiet);

/* Cancels the chore without waiting for it, and keeps it from starting until the matching end. */
void quiet_disturb_begin(struct quiet *quiet);
void quiet_disturb_end(struct quiet *quiet, bool changed);
#endif
