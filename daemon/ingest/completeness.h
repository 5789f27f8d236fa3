/* daemon/ingest/completeness.h: whatever was built and is missing from the index, is out of date in
 * it, or differs from what the real compiler made. Thread-safe. */
#ifndef TL_DAEMON_INGEST_COMPLETENESS_H
#define TL_DAEMON_INGEST_COMPLETENESS_H
#include "store/store.h"

struct completeness;

struct completeness *completeness_new(struct store *store);
void completeness_free(struct completeness *completeness);

/* How the build's files are looked at. */
enum look {
    LOOK_NEVER,  /* the index describes a past build, so they say nothing about it */
    LOOK_LATELY, /* a look that was slow serves for a while */
    LOOK_NOW,
};

/* Follows a moved tree, once. Returns whether the index changed. */
bool completeness_settle_in(struct completeness *completeness);

/* New: a struct notice for each cause, by path, of the whole index or of `program`. The message
 * ends with the remedy, if there is one. A look also removes the launcher's modules whose source
 * and object are both gone, and then sets `changed`. */
GArray *completeness_causes(struct completeness *completeness, const char *program, enum look look,
                            bool *changed, GError **error);
#endif
