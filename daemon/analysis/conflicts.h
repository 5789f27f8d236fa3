/* daemon/analysis/conflicts.h: names that have several layouts in one program.
 *
 * Without a program in view, each program of the index is judged by itself, and so are the modules
 * that belong to none. */
#ifndef TL_DAEMON_ANALYSIS_CONFLICTS_H
#define TL_DAEMON_ANALYSIS_CONFLICTS_H
#include "daemon/catalog/type.h"

/* From the mildest to the worst. */
enum conflict_cause {
    CONFLICT_COMPATIBLE, /* the variants agree on every byte that they share */
    CONFLICT_UNRELATED,
    CONFLICT_CROSSES,
    CONFLICT_ONE_DEFINITION_RULE,
    CONFLICT_COMPILED_TWICE,
};

struct variant {
    struct type *type;
    GArray *modules; /* the set of those that define it, in the programs concerned */
};

struct conflict {
    const char *name;
    enum conflict_cause cause;
    const char *reason;
    const char *difference; /* between the first two variants */
    GArray *variants;       /* struct variant */
    GArray *programs;       /* their names, sorted; none for modules outside every program */
};

bool conflict_is_error(const struct conflict *conflict);

/* The struct conflict of every name: errors first, then by name. */
const GArray *catalog_conflicts(struct catalog *catalog);
#endif
