/* daemon/analysis/dead_fields.h: the fields that no code reads, or none writes. */
#ifndef TL_DAEMON_ANALYSIS_DEAD_FIELDS_H
#define TL_DAEMON_ANALYSIS_DEAD_FIELDS_H
#include "daemon/catalog/fields.h"

struct dead_field {
    struct type *type;
    const struct field *field;
    bool read, written; /* never both */
};

/* New: the struct dead_field of these types, in their order.
 *
 * In doubt a field lives: its address counts as a read and a write, and the arms of a union count
 * for each other. Types from system headers are left out, since their libraries use them. */
GArray *catalog_dead_fields(struct catalog *catalog, const GPtrArray *types);
#endif
