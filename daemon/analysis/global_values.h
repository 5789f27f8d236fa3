/* daemon/analysis/global_values.h: the daemon's side of reading globals' values. */
#ifndef TL_DAEMON_ANALYSIS_GLOBAL_VALUES_H
#define TL_DAEMON_ANALYSIS_GLOBAL_VALUES_H
#include "common/job.h"
#include "daemon/analysis/globals.h"
#include "model/tasks.h"

struct globals {
    GArray *found;      /* struct global, by name and place */
    GPtrArray *notes;   /* strings */
    GPtrArray *replies; /* which own the strings of `found` */
};

struct global_question {
    const char *name;
    bool fold;
    bool runs; /* many equal elements in a row are given once */
};

/* Evaluates the globals that the name means, which may be none. The result belongs to the catalog.
 * The caller holds a pin on the store. */
bool globals_read(struct catalog *catalog, struct global_question question, const struct job *job,
                  struct globals *globals, GError **error);
#endif
