/* common/path.h: one spelling for each file, and lists of paths. */
#ifndef TL_COMMON_PATH_H
#define TL_COMMON_PATH_H
#include <glib.h>
#include <stdbool.h>

/* The absolute form of `path`, which may be relative to `folder` (NULL: the working directory).
 * Symbolic links are resolved as far as the path exists, so a deleted file keeps its spelling. */
char *path_resolve(const char *folder, const char *path);

/* New: the path of a file in the folder of the running executable. */
char *path_beside_program(const char *name);

/* New: the paths of the entries of a folder; none when it cannot be read. */
GPtrArray *paths_in(const char *folder);

/* Whether `path` is `folder` or lies below it. */
bool path_is_within(const char *path, const char *folder);

/* Whether it surely does not exist, as opposed to being out of reach. */
bool path_is_gone(const char *path);

/* How many bytes to skip at the start of a text file's content. */
size_t byte_order_mark_length(const char *text);

/* Appends `argument` to `paths`, or for "@FILE" each line of FILE that is not blank. A NULL
 * `argument` stands for such a list on standard input. */
bool path_list_expand(const char *folder, const char *argument, GPtrArray *paths, GError **error);
#endif
