/* store/container.h: which modules came from an archive or a compilation database. Returned strings
 * are copied into `strings`. */
#ifndef TL_STORE_CONTAINER_H
#define TL_STORE_CONTAINER_H
#include "store/db.h"

/* The containers that hold a module of `program`, or with 0 of the index, in link order. */
GPtrArray *container_list(struct db *db, gint64 program, GStringChunk *strings);

/* The paths that have been its modules since it was last read, removed ones too. */
GPtrArray *container_members(struct db *db, const char *container, GStringChunk *strings);

/* The set of modules that came from the container at `path`, or from one below it. */
GArray *container_modules_within(struct db *db, const char *path);

/* Whether another container lists `path`. */
bool container_shares(struct db *db, const char *container, const char *path);

/* The programs that hold all of its modules. */
GArray *container_programs(struct db *db, const char *container);

/* Does nothing unless `path` is a module. */
void container_add(struct db *writer, const char *container, const char *path);
void container_drop(struct db *writer, const char *container, const char *path);

/* Forgets the containers that have no module left. */
void container_drop_empty(struct db *writer);
#endif
