/* daemon/link/cache.h: linked runs and programs, kept in the index folder. Thread-safe.
 *
 * Each program has a folder of its own. A file there is named KEY-CHECKSUM: the key stands for what
 * was linked, and the checksum for the file's bytes. */
#ifndef TL_DAEMON_LINK_CACHE_H
#define TL_DAEMON_LINK_CACHE_H
#include <glib.h>
#include <stdbool.h>

/* New: the folder for a program, whose name may be NULL. It need not exist. */
char *cache_folder(const char *index, const char *program);

/* New: the folders that exist. */
GPtrArray *cache_folders(const char *index);

/* New: the path of the file with this key, or NULL. */
char *cache_find(const char *folder, const char *key);

/* The same, but it reads the file, and deletes one that is damaged. */
char *cache_find_sound(const char *folder, const char *key);

/* New: the path of the file that now holds what `fill` wrote. A failure may leave a draft for
 * cache_prune(). */
char *cache_store(const char *folder, const char *key, void (*fill)(void *owner, int fd),
                  void *owner, GError **error);

/* Deletes the folder's files, but for those with one of `keys` or with a path in `held`. */
void cache_prune(const char *folder, const GPtrArray *keys, const GPtrArray *held);
#endif
