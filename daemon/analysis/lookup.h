/* daemon/analysis/lookup.h: the types that a name in a source file means. Unlike select.h it never
 * reads a name as an id or a path, and it follows scopes as a compiler would. */
#ifndef TL_DAEMON_ANALYSIS_LOOKUP_H
#define TL_DAEMON_ANALYSIS_LOOKUP_H
#include "daemon/catalog/type.h"

struct written_name {
    const char *name;  /* without spaces; template arguments do not count */
    const char *scope; /* the namespaces, classes and function around it; may be NULL */
    const char *file;  /* may be NULL */
    bool tagged;       /* it follows `struct` or the like */
};

struct named_type {
    struct type *type;
    const char *name; /* its own or a typedef's, in full */
};

struct name_meaning {
    GArray *types; /* struct named_type, sorted */
    bool nearby;   /* a module compiled from the file knows them */
    GPtrArray
        *scopes; /* all that define the name, like "store::"; the rest of a scope changes nothing */
};

struct name_meaning catalog_look_up(struct catalog *catalog, const struct written_name *written);

/* New and sorted: the types of this name, or without one, that `file` defines on `line`. If there
 * are none, those of the name that it defines on one other line; `on_line` tells which. */
GPtrArray *catalog_defined_in(struct catalog *catalog, const char *file, unsigned line,
                              const char *name, bool *on_line);
#endif
