/* toolchain/link_search.h: where a linker finds libraries and scripts. */
#ifndef TL_TOOLCHAIN_LINK_SEARCH_H
#define TL_TOOLCHAIN_LINK_SEARCH_H
#include "toolchain/link_line.h"

typedef struct link_search link_search;

/* Borrows `line`. Libraries for another machine than `target`, an elf_target(), are passed over. */
struct link_search *link_search_new(const struct link_line *line, guint32 target);
void link_search_free(struct link_search *search);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(link_search, link_search_free)

/* For a script's SEARCH_DIR. */
void link_search_add(struct link_search *search, const char *folder);

/* Each returns a new path, or NULL. Its last part is not resolved, since a library without a soname
 * is known by that. */

/* `name` is what follows -l. */
char *link_search_library(const struct link_search *search, const char *name, bool only_static);
/* A script, or a file that the script at `script` names. `script` may be NULL. */
char *link_search_file(const struct link_search *search, const char *name, const char *script);

/* Whether the file belongs to the compiler or the system, and not to a build. */
bool link_search_is_system(const struct link_search *search, const char *path);
#endif
