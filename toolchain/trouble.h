/* toolchain/trouble.h: what `typelink cc` could not do, kept for `status` to show. Each entry
 * is a file in the index's folder, since the trouble may be that no daemon answers. */
#ifndef TL_TOOLCHAIN_TROUBLE_H
#define TL_TOOLCHAIN_TROUBLE_H
#include <glib.h>

struct trouble {
    char *path, *message;
};

/* Records how the making of `output` from `path` went; a NULL `error` ends an earlier trouble. */
void trouble_record(const char *index, const char *output, const char *path, const GError *error);

/* A GArray of struct trouble, by path. Those about a file that is gone are left out. */
GArray *trouble_list(const char *index);

/* Ends the troubles at or below `path`, and counts them. */
guint trouble_forget(const char *index, const char *path);
#endif
