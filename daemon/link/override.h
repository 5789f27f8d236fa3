/* daemon/link/override.h: the modules of --override. */
#ifndef TL_DAEMON_LINK_OVERRIDE_H
#define TL_DAEMON_LINK_OVERRIDE_H
#include "common/job.h"
#include "daemon/link/plan.h"
#include "store/store.h"

/* New: a struct override for each path, with its strings in `strings`. An object that the launcher
 * compiled stands for its module; any other file is read as it is now. */
GArray *overrides_read(struct store *store, const GPtrArray *paths, GStringChunk *strings,
                       const struct job *job, GError **error);
#endif
