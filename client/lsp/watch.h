/* client/lsp/watch.h: hears that an index has changed, and fetches its conflicts and what is dead.
 * It has its own connection and never waits on it, since conflicts may take seconds to work out. */
#ifndef TL_CLIENT_LSP_WATCH_H
#define TL_CLIENT_LSP_WATCH_H
#include "common/json.h"
#include "common/lines.h"

struct watch {
    const char *folder, *program;
    int socket; /* -1 while no daemon runs */
    struct lines input;
    guint changes;          /* grows whenever the index may have changed */
    guint changes_asked;    /* its value when conflicts were last asked for */
    gint64 asked_at, rests; /* when that was, or 0 once answered; no question before `rests` */
    cJSON *conflicts, *dead_code, *dead_fields; /* the latest results; each may be NULL */
    bool is_known_incomplete;                   /* the user has been told */
};

void watch_clear(struct watch *watch);

/* Does whatever can be done at once. Returns whether `conflicts` is new. */
bool watch_advance(struct watch *watch);

/* The milliseconds after which to advance it even if its socket is silent, or -1. */
int watch_patience(const struct watch *watch);
#endif
