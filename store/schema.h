/* store/schema.h: creates the tables, and keeps to indexes whose format this release knows. */
#ifndef TL_STORE_SCHEMA_H
#define TL_STORE_SCHEMA_H
#include "store/db.h"

/* Raise this, and migrate older indexes in store_open(), whenever schema.sql, a record in
 * facts/ or the way an id is computed changes. */
enum { SCHEMA_VERSION = 1 };

/* Whether the database has tables. Sets the sticky error when they are not this release's. */
bool schema_exists(struct db *db);

void schema_create(struct db *writer);
#endif
