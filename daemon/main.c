/* typelinkd: the daemon of one index. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "common/endpoint.h"
#include "common/error.h"
#include "common/io.h"
#include "common/limits.h"
#include "common/path.h"
#include "daemon/server/server.h"

static int report(const GError *error, bool detached)
{
    fprintf(stderr, "%s%s\n", detached ? "" : "typelinkd: ", error->message);
    return EXIT_TROUBLE;
}

/* The first client may be anything, and the daemon outlives it. */
static void shed_inheritance(void)
{
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    signal(SIGCHLD, SIG_DFL);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = MAX(files.rlim_cur, MIN(files.rlim_max, 8 * (rlim_t)limit(LIMIT_CONNECTIONS)));
    setrlimit(RLIMIT_NOFILE, &files);
}

static int lock_index(const char *index, GError **error)
{
    g_mkdir_with_parents(index, 0777);
    int lock = endpoint_lock(index, error);
    if (lock < 0 && !*error)
        fail(error, ERROR_DAEMON, "another daemon is serving %s", index);
    return lock;
}

/* The client passes the lock as standard input, and makes standard output /dev/null. */
static int take_over_lock(const char *client_version, GError **error)
{
    if (strcmp(client_version, TYPELINK_VERSION) != 0) {
        fail(error, ERROR_DAEMON,
             "typelink is version %s, but the typelinkd beside it is %s; install both from one "
             "release",
             client_version, TYPELINK_VERSION);
        return -1;
    }
    setsid();
    int lock = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (lock < 0 || chdir("/") != 0 || !freopen("/dev/null", "r", stdin))
        fail_errno(error, ERROR_DAEMON, "cannot detach the daemon");
    return lock;
}

/* `client_version` is NULL in the foreground. */
static int serve(const char *folder, const char *client_version)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *index = path_resolve(NULL, folder);
    shed_inheritance();
    IO_AUTOCLOSE int lock =
        client_version ? take_over_lock(client_version, &error) : lock_index(index, &error);
    g_autofree char *database = g_build_filename(index, DATABASE_NAME, NULL);
    if (!error && path_is_gone(database))
        index_hide_from_git(index);
    struct server *server = !error && limits_check(&error) ? server_open(index, &error) : NULL;
    if (!server)
        return report(error, client_version);
    if (client_version) /* which waits for standard error to close */
        dup2(STDOUT_FILENO, STDERR_FILENO);
    server_run(server);
    return EXIT_YES;
}

int main(int argc, char **argv)
{
    g_autofree char *index = NULL, *client_version = NULL;
    gboolean version = false;
    const GOptionEntry options[] = {
        {"index", 0, 0, G_OPTION_ARG_FILENAME, &index, "The index folder", "DIR"},
        {"detach", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_STRING, &client_version, NULL, NULL},
        {"version", 0, 0, G_OPTION_ARG_NONE, &version, "Print the version", NULL},
        {0},
    };
    g_autoptr(GOptionContext) parser = g_option_context_new("--index DIR");
    g_option_context_set_summary(parser, "Serves one typelink index in the foreground. The client "
                                         "starts a daemon by itself when it needs one.");
    g_option_context_add_main_entries(parser, options, NULL);
    g_autoptr(GError) error = NULL;
    if (!g_option_context_parse(parser, &argc, &argv, &error))
        return report(error, false);
    if (version)
        return puts("typelinkd " TYPELINK_VERSION) < 0;
    if (index && argc == 1)
        return serve(index, client_version);
    fail(&error, ERROR_INVALID_PARAMS, "usage: typelinkd --index DIR");
    return report(error, false);
}
