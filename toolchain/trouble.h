/* toolchain/trouble.h: what was built and could not be indexed. Each entry is a file, since the
 * trouble may be that no daemon answers: in the index's folder, or beside its socket when that
 * folder cannot be written. */
#ifndef TL_TOOLCHAIN_TROUBLE_H
#define TL_TOOLCHAIN_TROUBLE_H
#include <glib.h>
#include <stdbool.h>

struct trouble {
    char *path, *message;
    char *output; /* NULL in an entry of the first release */
    char *entry;  /* the file that holds this */
};

/* Records how the making of `output` from `path` went; a NULL `message` ends an earlier trouble. */
void trouble_record(const char *index, const char *output, const char *path, const char *message);

/* New: every struct trouble. */
GArray *trouble_list(const char *index);

void trouble_end(const struct trouble *trouble);

/* Whether its path or its output is `path`, or lies below it. */
bool trouble_is_within(const struct trouble *trouble, const char *path);
#endif
