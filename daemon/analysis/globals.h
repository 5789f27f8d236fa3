/* daemon/analysis/globals.h: finds the global variables that a user means. */
#ifndef TL_DAEMON_ANALYSIS_GLOBALS_H
#define TL_DAEMON_ANALYSIS_GLOBALS_H
#include "daemon/catalog/catalog.h"
#include "model/symbols.h"

struct global_site {
    guint module;       /* its position in catalog_modules() */
    const char *symbol; /* NULL when only the debug info may have it */
    bool shared;        /* other modules can name it */
};

/* The struct global_site of each definition with this symbol or source name, or else whose name
 * ends with it or matches it as a glob; in link order, without the copies that the linker would
 * drop. */
const GArray *catalog_globals(struct catalog *catalog, const char *name);

/* What the index has instead of such a global. */
struct global_miss {
    GPtrArray *near; /* new: names of globals */
    bool declared, function, native;
};
struct global_miss catalog_global_miss(struct catalog *catalog, const char *name);
#endif
