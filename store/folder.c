#include "store/folder.h"

#include <errno.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "common/endpoint.h"
#include "common/error.h"

/* SQLite needs some room even to open a database for writing. */
enum { LEAST_FREE_BYTES = 1 << 17 };

static bool has_room(const char *folder)
{
    struct statvfs disk;
    if (statvfs(folder, &disk) != 0 || !disk.f_blocks)
        return true;
    errno = ENOSPC;
    return (geteuid() ? disk.f_bavail : disk.f_bfree) * disk.f_frsize >= LEAST_FREE_BYTES;
}

bool folder_check_writable(const char *index, GError **error)
{
    /* Files that root left there would lock the owner out. */
    if (endpoint_is_foreign(index))
        return fail(error, ERROR_STORAGE,
                    "cannot change the index %s: it belongs to another user; name one of your own "
                    "with --index",
                    index);
    g_autofree char *database = g_build_filename(index, DATABASE_NAME, NULL);
    return (access(index, W_OK) == 0 && (access(database, W_OK) == 0 || errno == ENOENT) &&
            has_room(index)) ||
           fail_errno(error, ERROR_STORAGE, "cannot change the index %s", index);
}
