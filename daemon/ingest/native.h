/* daemon/ingest/native.h: what the daemon does with native files, beyond having them scanned. */
#ifndef TL_DAEMON_INGEST_NATIVE_H
#define TL_DAEMON_INGEST_NATIVE_H
#include "daemon/ingest/batch.h"

/* New: the path of a module for each unit of the file, such as "app(src/main.c)". */
GPtrArray *native_unit_paths(struct ingest *ingest, const char *file, const struct job *job,
                             GError **error);

/* Makes the modules at `paths` the program that the linked `file` is. */
void native_record_program(struct db *writer, const char *file, const GPtrArray *paths);

/* New: how a type of the module at `path` differs from its namesake in the debug info of `object`;
 * NULL when none does, or that cannot be read. */
char *native_contradiction(struct ingest *ingest, const char *path, const char *object,
                           const struct job *job);
#endif
