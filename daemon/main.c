/* typelinkd: the daemon of one index, and with --worker one of its workers. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "common/error.h"
#include "common/limits.h"
#include "common/path.h"
#include "daemon/ir/context.h"
#include "daemon/scan/task.h"
#include "daemon/server/server.h"

extern const struct task link_tasks[], inspect_tasks[];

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

/* The client that started the daemon waits for its standard error to close. */
static void leave_client(void)
{
    dup2(STDOUT_FILENO, STDERR_FILENO); /* the client made that /dev/null */
}

static int serve(const char *folder, bool detached)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *index = path_resolve(NULL, folder);
    shed_inheritance();
    if (detached)
        setsid();
    else
        g_mkdir_with_parents(index, 0777);
    bool held = false;
    struct server *server = limits_check(&error) ? server_open(index, &held, &error) : NULL;
    if (!server)
        return held && detached ? EXIT_YES : report(error, detached);
    if (detached && chdir("/") == 0)
        leave_client();
    server_run(server);
    return EXIT_YES;
}

int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], "--worker") == 0) {
        ir_initialize(task_abort);
        task_serve((const struct task *const[]){scan_tasks, link_tasks, inspect_tasks, NULL});
        return EXIT_YES;
    }
    g_autofree char *index = NULL;
    gboolean detached = false, version = false;
    const GOptionEntry options[] = {
        {"index", 0, 0, G_OPTION_ARG_FILENAME, &index, "The index folder", "DIR"},
        {"detach", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &detached, NULL, NULL},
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
        return serve(index, detached);
    fail(&error, ERROR_INVALID_PARAMS, "usage: typelinkd --index DIR");
    return report(error, false);
}
