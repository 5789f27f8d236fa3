/* store/bitcode.h: the index's own copy of each module's bitcode, named by content hash. */
#ifndef TL_STORE_BITCODE_H
#define TL_STORE_BITCODE_H
#include "model/content.h"
#include "store/db.h"

/* New. With a NULL `content`, the folder. */
char *bitcode_path(const char *index, const char *content);

bool bitcode_any_kept(const char *index);

void bitcode_delete_if_unused(struct db *db, const char *index, const char *content);

/* Deletes every copy that no module names, such as those that a crash left; with a NULL `db`, all.
 */
void bitcode_delete_unused(struct db *db, const char *index);

/* Makes each module whose copy is missing or cut short, as after a power cut, differ from its file,
 * so that the next `add` or `refresh` reads it again. */
void bitcode_mark_lost(struct db *writer, const char *index);

/* New: the folder of the link's cache for a program, whose name may be NULL. It need not exist. */
char *cache_folder(const char *index, const char *program);
/* New: those folders that exist. */
GPtrArray *cache_folders(const char *index);
#endif
