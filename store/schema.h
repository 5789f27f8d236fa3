/* store/schema.h: creates the tables, and keeps to indexes whose format this release knows. */
#ifndef TL_STORE_SCHEMA_H
#define TL_STORE_SCHEMA_H
#include "store/db.h"

/* Raise this whenever schema.sql, a record in model/ or the way an id is computed changes after a
 * release. docs/schema.md has the steps. */
enum { SCHEMA_VERSION = 2 };

/* The database's format; 0 when it has no tables. Sets the sticky error when it is newer than this
 * release's, or no index at all. */
int schema_version(struct db *db);

void schema_create(struct db *writer);

/* Copies from an index of an older format all that no scan gives: the modules' rows and their
 * order, programs, recipes, objects and containers. */
void schema_carry_over(struct db *old, struct db *writer);
#endif
