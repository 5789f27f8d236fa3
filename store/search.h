/* store/search.h: finds rows by part of a name. As in store/type.h, a row may not be live. */
#ifndef TL_STORE_SEARCH_H
#define TL_STORE_SEARCH_H
#include "model/id.h"
#include "store/db.h"

struct name_row {
    const char *name;
    hash_id type;  /* an id, or a typedef's target */
    hash_id alias; /* the typedef, or 0 for a type's own name */
};

/* New: the struct name_row of the types and typedefs whose name, without its scope and arguments,
 * has the characters of `part`: in a row, or when `scattered` in that order. ASCII case is ignored.
 */
GArray *names_containing(struct db *db, const char *part, bool scattered, GStringChunk *strings);

/* New: the ids of the types that have a field of this name. It reads every member, unless it
 * finds `most`. */
GArray *type_ids_with_field(struct db *db, const char *name, int most);
#endif
