/* store/schema.h: creates the tables, and keeps to indexes whose format this release knows. */
#ifndef TL_STORE_SCHEMA_H
#define TL_STORE_SCHEMA_H
#include "store/db.h"

/* Raise this, and migrate older indexes in schema_prepare(), whenever schema.sql, a record in
 * facts/ or the way an id is computed changes. */
enum { SCHEMA_VERSION = 1 };

/* Writes nothing to a database that it refuses. */
bool schema_prepare(struct db *db, GError **error);
#endif
