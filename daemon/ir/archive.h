/* daemon/ir/archive.h: the members of an `ar` archive: GNU, BSD or thin. Touches no file. */
#ifndef TL_DAEMON_IR_ARCHIVE_H
#define TL_DAEMON_IR_ARCHIVE_H
#include <glib.h>
#include <stdbool.h>

#define ARCHIVE_MAGIC "!<arch>\n"
#define THIN_ARCHIVE_MAGIC "!<thin>\n"

struct archive_member {
    char *name;
    guint occurrence;   /* 1 for the first member of this name */
    const guint8 *data; /* in the archive's bytes; NULL in a thin one, where `name` is a path */
    size_t size;
};

/* A GArray of struct archive_member, without the archive's own tables. Fails with ERROR_INPUT. */
GArray *archive_members(const void *bytes, size_t size, GError **error);

/* New: "lib.a(x.o)", and "lib.a(x.o#2)" for the second of that name. */
char *member_path(const char *holder, const char *name, guint occurrence);
#endif
