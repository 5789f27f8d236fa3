#include "client/daemon.h"

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "common/endpoint.h"
#include "common/error.h"
#include "common/io.h"
#include "common/path.h"

int daemon_dial(const char *index, int *pid, GError **error)
{
    g_autofree char *path = endpoint_path(index, error);
    if (!path)
        return -1;
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    g_strlcpy(address.sun_path, path, sizeof address.sun_path);
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0 || connect(fd, (struct sockaddr *)&address, sizeof address) != 0) {
        io_close(&fd);
    } else if (!endpoint_peer_is_owner(fd, pid)) {
        fail(error, ERROR_DAEMON, "another user listens on %s; remove that socket", path);
        io_close(&fd);
    }
    return fd;
}

bool daemon_start(const char *index, GError **error)
{
    /* The lock passes to the daemon as its standard input, so of many first clients one starts it.
     */
    IO_AUTOCLOSE int lock = endpoint_lock(index, error);
    if (lock < 0)
        return false;
    g_autofree char *program = path_beside_program("typelinkd");
    /* GLib closes every other descriptor, so the daemon keeps none of a build's pipes. */
    const char *arguments[] = {program, "--detach", TYPELINK_VERSION, "--index", index, NULL};
    IO_AUTOCLOSE int messages = -1;
    g_autoptr(GError) cause = NULL;
    if (!g_spawn_async_with_pipes_and_fds(NULL, arguments, NULL, G_SPAWN_STDOUT_TO_DEV_NULL, NULL,
                                          NULL, lock, -1, -1, NULL, NULL, 0, NULL, NULL, NULL,
                                          &messages, &cause))
        return fail(error, ERROR_DAEMON, "cannot start the daemon: %s", cause->message);
    g_autoptr(GString) complaint = g_string_new(NULL);
    io_read_to_end(messages, complaint);
    return !complaint->len || fail(error, ERROR_DAEMON, "%s", g_strchomp(complaint->str));
}
