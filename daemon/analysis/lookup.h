/* daemon/analysis/lookup.h: the types that a name in a source file means. Unlike select.h it never
 * reads a name as an id or a path, and it follows scopes as a compiler would. */
#ifndef TL_DAEMON_ANALYSIS_LOOKUP_H
#define TL_DAEMON_ANALYSIS_LOOKUP_H
#include "daemon/catalog/type.h"

struct written_name {
    const char *name;  /* without spaces, like "store::Box<int>" */
    const char *scope; /* the namespaces, classes and function around it; may be NULL */
    const char *file;  /* may be NULL */
    bool tagged;       /* it follows `struct` or the like */
};

/* New and sorted. `nearby` tells whether a module compiled from the file knows them. */
GPtrArray *catalog_look_up(struct catalog *catalog, const struct written_name *written,
                           bool *nearby);

/* New and sorted: the types of this name, or without one, that `file` defines on `line`. If there
 * are none, those of the name that it defines on one other line; `on_line` tells which. */
GPtrArray *catalog_defined_in(struct catalog *catalog, const char *file, unsigned line,
                              const char *name, bool *on_line);
#endif
