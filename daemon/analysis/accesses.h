/* daemon/analysis/accesses.h: who reads or writes the fields of a type. */
#ifndef TL_DAEMON_ANALYSIS_ACCESSES_H
#define TL_DAEMON_ANALYSIS_ACCESSES_H
#include "daemon/catalog/fields.h"
#include "daemon/catalog/subjects.h"

struct access {
    struct type *type;
    const char *function;
    const char *field; /* NULL with `whole`, and when the type's fields are not known */
    gint64 bit_offset; /* in that last case; otherwise UNKNOWN */
    enum access_kind kind;
    bool whole;
    bool initial;   /* `function` is a global, whose initial value does it */
    bool ambiguous; /* the input cannot tell this field, or this type, from another */
    struct location location;
    unsigned column;
    hash_id user; /* tells functions of one name apart */
    struct bit_effect effect;
    const char *target; /* the effect's, as text */
};

struct accesses {
    GArray *list;         /* struct access, sorted by place, each once */
    GArray *initializers; /* the same */
    enum precision precision;
};

/* The accesses to one type. With `field`, those to that path, to what lies in it, and to what
 * holds it; whole ones then have that field. */
struct accesses catalog_accesses(struct catalog *catalog, struct type *type, const char *field);

/* New: the struct accesses of each of these struct type, from one pass over the modules. `scope`
 * may be NULL. */
GHashTable *catalog_accesses_by_type(struct catalog *catalog, const GPtrArray *types,
                                     const char *field, const struct usage_scope *scope);

/* Sorts struct access by place, and drops repeats. */
void accesses_normalize(GArray *accesses);

/* Keeps the accesses that may change or look at some of these bits of their fields. */
void accesses_keep_touching(GArray *accesses, guint64 mask);

/* Keeps the writes that give their fields this value. */
void accesses_keep_assigning(GArray *accesses, guint64 value);

const char *access_kind_name(enum access_kind kind);
#endif
