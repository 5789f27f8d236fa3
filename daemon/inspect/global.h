/* daemon/inspect/global.h: the daemon's side of reading globals' values. */
#ifndef TL_DAEMON_INSPECT_GLOBAL_H
#define TL_DAEMON_INSPECT_GLOBAL_H
#include "daemon/catalog/globals.h"
#include "daemon/worker/job.h"

enum global_init { INIT_STATIC, INIT_DYNAMIC, INIT_FOLDED };

struct global {
    const char *name, *type, *module;
    const char *symbol;      /* NULL for a constant that only the debug info has */
    const char *initializer; /* the IR constant, or else the function that sets it; may be NULL */
    const char *blocker;     /* why the value, or a part of it, is missing; may be NULL */
    const char *value, *enumerators; /* JSON */
    struct location location;
    enum global_init init;
    gboolean constant;
};

struct globals {
    GArray *found;    /* struct global, by name and place */
    GPtrArray *notes; /* strings */
};

/* Evaluates the globals that `name` means, which may be none. The result belongs to the catalog,
 * but `notes` must be an array already. The caller holds a pin on the store. */
bool globals_read(struct catalog *catalog, const char *name, bool fold, const struct job *job,
                  struct globals *globals, GError **error);
#endif
