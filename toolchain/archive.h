/* toolchain/archive.h: the members of an `ar` archive: GNU, BSD or thin. */
#ifndef TL_TOOLCHAIN_ARCHIVE_H
#define TL_TOOLCHAIN_ARCHIVE_H
#include <glib.h>
#include <stdbool.h>

#include "common/span.h"

#define ARCHIVE_MAGIC "!<arch>\n"
#define THIN_ARCHIVE_MAGIC "!<thin>\n"

struct archive_member {
    char *name;
    guint occurrence;    /* 1 for the first member of this name */
    bool thin;           /* `name` is the path of a file, and there is no content */
    struct span content; /* a part of the archive */
};

/* A GArray of struct archive_member, without the archive's own tables. Fails with ERROR_INPUT. */
GArray *archive_members(struct span archive, GError **error);

/* New: "lib.a(x.o)", and "lib.a(x.o#2)" for the second of that name. */
char *member_path(const char *holder, const char *name, guint occurrence);
#endif
