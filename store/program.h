/* store/program.h: named, ordered sets of modules. */
#ifndef TL_STORE_PROGRAM_H
#define TL_STORE_PROGRAM_H
#include "store/db.h"

/* Finds the program's number, which is 0 for a NULL name. Fails with ERROR_NOT_FOUND. */
bool program_require(struct db *db, const char *name, gint64 *program, GError **error);

/* Every program's name, sorted. The strings are copied into `strings`. */
GPtrArray *program_names(struct db *db, GStringChunk *strings);

/* The sorted set of the program's module numbers. */
GArray *program_module_set(struct db *db, gint64 program);

/* Finds the program or makes an empty one. */
gint64 program_create(struct db *writer, const char *name);

/* Puts the module at `path` at the end, unless it is in the program already or not in the index. */
void program_append(struct db *writer, gint64 program, const char *path);

void program_empty(struct db *writer, gint64 program);
void program_remove(struct db *writer, gint64 program);
#endif
