/* daemon/analysis/accesses.h: who reads or writes the fields of a type. */
#ifndef TL_DAEMON_ANALYSIS_ACCESSES_H
#define TL_DAEMON_ANALYSIS_ACCESSES_H
#include "daemon/catalog/fields.h"

struct access {
    struct type *type;
    const char *function;
    const char *field; /* NULL with `whole`, and when the type's fields are not known */
    gint64 bit_offset; /* in that last case; otherwise UNKNOWN */
    enum access_kind kind;
    bool whole;
    bool ambiguous; /* the input cannot tell this field, or this type, from another */
    struct location location;
    unsigned column;
};

struct accesses {
    GArray *list; /* struct access, sorted by place, each once */
    enum precision precision;
};

/* The accesses to one type. With `field`, those to that path, to what lies in it, and to what
 * holds it; whole ones then have that field. */
struct accesses catalog_accesses(struct catalog *catalog, struct type *type, const char *field);

/* Sorts struct access by place, and drops repeats. */
void accesses_normalize(GArray *accesses);

const char *access_kind_name(enum access_kind kind);
#endif
