#include "common/endpoint.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>
#include <xxhash.h>

#include "common/error.h"
#include "common/io.h"
#include "common/path.h"

static bool make_private_folder(const char *folder, GError **error)
{
    struct stat status;
    if ((mkdir(folder, S_IRWXU) != 0 && errno != EEXIST) || lstat(folder, &status) != 0)
        return fail_errno(error, ERROR_DAEMON, "cannot create the socket folder %s", folder);
    if (!S_ISDIR(status.st_mode) || status.st_uid != geteuid() ||
        status.st_mode & (S_IWGRP | S_IWOTH))
        return fail(error, ERROR_DAEMON,
                    "%s is not a folder that only you can write; remove it, or set "
                    "TYPELINK_SOCKET_DIR to one that is",
                    folder);
    return true;
}

char *endpoint_path(const char *index, GError **error)
{
    struct stat status;
    if (stat(index, &status) != 0) {
        fail_errno(error, ERROR_STORAGE, "cannot open the index %s", index);
        return NULL;
    }
    const char *chosen = g_getenv("TYPELINK_SOCKET_DIR");
    if (chosen && *chosen && !g_path_is_absolute(chosen)) {
        fail(error, ERROR_DAEMON, "TYPELINK_SOCKET_DIR must be an absolute path, not '%s'", chosen);
        return NULL;
    }
    g_autofree char *folder = chosen && *chosen ? g_canonicalize_filename(chosen, NULL)
                                                : g_strdup_printf("/tmp/typelink-%u", geteuid());
    if (!make_private_folder(folder, error))
        return NULL;
    /* With the inode in the name, a deleted and recreated index never meets its old daemon. */
    guint64 name = XXH3_64bits_withSeed(index, strlen(index), status.st_ino);
    g_autofree char *path = g_strdup_printf("%s/%016" G_GINT64_MODIFIER "x.sock", folder, name);
    if (strlen(path) < sizeof((struct sockaddr_un){0}).sun_path)
        return g_steal_pointer(&path);
    fail(error, ERROR_DAEMON, "TYPELINK_SOCKET_DIR is too long for a socket address: %s", folder);
    return NULL;
}

int endpoint_lock(const char *index, GError **error)
{
    int fd = open(index, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) == 0)
        return fd;
    if (errno != EWOULDBLOCK)
        fail_errno(error, ERROR_STORAGE, "cannot open the index %s", index);
    io_close(&fd);
    return -1;
}

bool endpoint_is_foreign(const char *index)
{
    g_autofree char *database = g_build_filename(index, DATABASE_NAME, NULL);
    struct stat status;
    return stat(database, &status) == 0 && status.st_uid != geteuid();
}

char *index_make_folder(const char *index, const char *name)
{
    struct stat status;
    g_autofree char *folder = g_build_filename(index, name, NULL);
    bool is_own = stat(index, &status) == 0 && status.st_uid == geteuid();
    return is_own && g_mkdir_with_parents(folder, 0777) == 0 ? g_steal_pointer(&folder) : NULL;
}

void index_hide_from_git(const char *index)
{
    g_autofree char *file = g_build_filename(index, ".gitignore", NULL);
    g_autofree char *own = path_is_gone(file) ? index_make_folder(index, ".") : NULL;
    g_autoptr(GPtrArray) entries = own ? paths_in(index) : NULL;
    if (own && (!entries->len || g_str_has_suffix(index, "/" INDEX_NAME)))
        io_replace_file(file, "*\n", 2, NULL);
}

bool endpoint_peer_is_owner(int socket, int *pid)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    if (getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0)
        return false;
    if (pid)
        *pid = peer.pid;
    return peer.uid == geteuid();
}
