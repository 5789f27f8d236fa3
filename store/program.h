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

/* What a build's link command said of a program, beyond its modules. */

/* The paths of the program's objects and archive members that had no bitcode, in link order. The
 * strings are copied into `strings`. */
GPtrArray *program_missing_inputs(struct db *db, gint64 program, GStringChunk *strings);

/* The file that the link of the program `name` made, or NULL. */
const char *program_output(struct db *db, const char *name, GStringChunk *strings);

void program_set_link(struct db *writer, gint64 program, const char *output,
                      const GPtrArray *missing);
void program_forget_link(struct db *writer, gint64 program);
#endif
