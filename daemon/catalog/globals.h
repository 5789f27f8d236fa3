/* daemon/catalog/globals.h: finds the global variables that a user means. */
#ifndef TL_DAEMON_CATALOG_GLOBALS_H
#define TL_DAEMON_CATALOG_GLOBALS_H
#include "daemon/catalog/catalog.h"
#include "facts/symbols.h"

/* Of several definitions of one symbol, the linker keeps the first of the strongest. */
enum strength {
    STRENGTH_DECLARED,
    STRENGTH_LOCAL, /* it competes with none */
    STRENGTH_COPY,  /* available_externally */
    STRENGTH_LINKONCE,
    STRENGTH_WEAK,
    STRENGTH_COMMON,
    STRENGTH_STRONG,
};

enum strength symbol_strength(const struct symbol_record *record);

struct global_site {
    guint module; /* its position in catalog_modules() */
    const char *symbol;
    enum strength strength;
};

/* The struct global_site of each definition with this symbol or source name, or else whose name
 * ends with it or matches it as a glob; in link order, without the copies that the linker would
 * drop. */
const GArray *catalog_globals(struct catalog *catalog, const char *name);

/* What the index has instead of such a global. */
struct global_miss {
    GPtrArray *near; /* new: names of globals */
    bool declared, function;
};
struct global_miss catalog_global_miss(struct catalog *catalog, const char *name);
#endif
