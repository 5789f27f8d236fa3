/* store/pending.h: the files and folders of an `add` that has not come to its end. Their modules
 * are stored one by one, so after an interruption only this tells that some are missing. */
#ifndef TL_STORE_PENDING_H
#define TL_STORE_PENDING_H
#include "store/db.h"

/* Does nothing if `path` is a module. */
void pending_begin(struct db *writer, const char *path);
void pending_end(struct db *writer, const char *path);

/* New: the sorted paths of those that have not become modules, copied into `strings`. */
GPtrArray *pending_paths(struct db *db, GStringChunk *strings);
#endif
