/* model/content.h: files that are named by their content: kept bitcode, and the link's cache.
 * The store owns their folders, and workers write into them. */
#ifndef TL_MODEL_CONTENT_H
#define TL_MODEL_CONTENT_H
#include <glib.h>
#include <stdbool.h>

/* Ends the content name of a module whose copy is missing or cut short. */
#define CONTENT_LOST ".lost"

/* New: the name under which these bytes are kept. */
char *content_name(GBytes *bytes);

/* A module's `content` is the name of its input, followed by that of the kept bitcode where the two
 * differ, as for text IR. These ask whether the text has that form, whether a sound copy was made
 * from that input, and whether the bytes (which may be NULL) are that copy. */
bool content_is_name(const char *content);
bool content_came_from(const char *content, const char *input_name);
bool content_matches(const char *content, GBytes *bytes);

bool content_keep(const char *folder, const char *content, GBytes *bytes, GError **error);

/* A file of a cache folder is named KEY-CHECKSUM: the key stands for what was made, and the
 * checksum for the file's bytes. These are thread-safe. */

/* New: the path of the file with this key, or NULL. */
char *cache_find(const char *folder, const char *key);
/* The same, but it reads the file, and deletes one that is damaged. */
char *cache_find_sound(const char *folder, const char *key);

/* New: the path of the file that now holds what `fill` wrote. A failure may leave a draft for
 * cache_prune(). */
char *cache_store(const char *folder, const char *key,
                  bool (*fill)(void *owner, int fd, GError **error), void *owner, GError **error);

/* Deletes the folder's files, but for those with one of `keys` or with a path in `held`. */
void cache_prune(const char *folder, const GPtrArray *keys, const GPtrArray *held);
#endif
