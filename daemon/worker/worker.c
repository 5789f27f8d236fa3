#include "daemon/worker/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/error.h"
#include "common/io.h"
#include "common/limits.h"
#include "daemon/worker/frame.h"

enum { CANCEL_CHECK_MILLISECONDS = 50 };

struct worker {
    pid_t pid; /* 0 while there is no process */
    int channel, lifeline;
};

struct worker *worker_new(void)
{
    struct worker *worker = g_new0(struct worker, 1);
    worker->channel = worker->lifeline = -1;
    return worker;
}

/* Returns the wait status. A process that has died already keeps its own. */
static int reap(struct worker *worker)
{
    int status = 0;
    if (worker->pid) {
        kill(worker->pid, SIGKILL);
        TEMP_FAILURE_RETRY(waitpid(worker->pid, &status, 0));
    }
    io_close(&worker->channel);
    io_close(&worker->lifeline);
    worker->pid = 0;
    return status;
}

void worker_stop(struct worker *worker)
{
    reap(worker);
}

void worker_free(struct worker *worker)
{
    reap(worker);
    g_free(worker);
}

static bool spawn(struct worker *worker, int channel, int lifeline)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, channel,
                                     STDIN_FILENO); /* out of the way of the next */
    posix_spawn_file_actions_adddup2(&actions, lifeline, WORKER_LIFELINE);
    posix_spawn_file_actions_adddup2(&actions, STDIN_FILENO, WORKER_CHANNEL);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addclosefrom_np(&actions, WORKER_LIFELINE + 1);
    char *arguments[] = {"typelinkd", "--worker", NULL};
    errno = posix_spawn(&worker->pid, "/proc/self/exe", &actions, NULL, arguments, environ);
    bool started = errno == 0;
    posix_spawn_file_actions_destroy(&actions);
    return started;
}

static bool start(struct worker *worker, GError **error)
{
    int channel[2] = {-1, -1}, lifeline[2] = {-1, -1};
    bool started = (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, channel) == 0 &&
                    pipe2(lifeline, O_CLOEXEC) == 0 && spawn(worker, channel[0], lifeline[0])) ||
                   fail_errno(error, ERROR_INTERNAL, "cannot start a worker");
    io_close(&channel[0]);
    io_close(&lifeline[0]);
    worker->channel = channel[1];
    worker->lifeline = lifeline[1];
    return started;
}

static bool is_readable(const struct worker *worker, int milliseconds)
{
    return poll(&(struct pollfd){.fd = worker->channel, .events = POLLIN}, 1, milliseconds) > 0;
}

static void explain_death(struct worker *worker, GError **error)
{
    int status = reap(worker);
    const char *cause = WIFSIGNALED(status) ? g_strsignal(WTERMSIG(status)) : "it exited";
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL)
        fail(error, ERROR_INPUT,
             "the process that read it was killed, perhaps for lack of memory; try again");
    else
        fail(error, ERROR_INPUT,
             "LLVM crashed on it (%s): it is damaged and must be rebuilt, or needs more memory "
             "than TYPELINK_WORKER_MB allows",
             cause);
}

static GVariant *await_result(struct worker *worker, gint64 deadline, const struct job *job,
                              GError **error)
{
    while (job_continues(job, error)) {
        if (g_get_monotonic_time() > deadline) {
            limit_exceeded(LIMIT_WORKER_SECONDS, error);
            return NULL;
        }
        if (!is_readable(worker, CANCEL_CHECK_MILLISECONDS))
            continue;
        g_autofree char *label = NULL;
        g_autoptr(GVariant) body = frame_receive(worker->channel, &label);
        const char *text;
        guint32 first, second;
        if (body && strcmp(label, FRAME_RESULT) == 0)
            return g_steal_pointer(&body);
        if (body && g_variant_is_of_type(body, G_VARIANT_TYPE("(suu)"))) {
            g_variant_get(body, "(&suu)", &text, &first, &second);
            job_progress(job, text, first, second);
        } else if (body && g_variant_is_of_type(body, G_VARIANT_TYPE("(is)"))) {
            g_variant_get(body, "(i&s)", &first, &text);
            fail(error, first, "%s", text);
            return NULL;
        } else {
            explain_death(worker, error);
            return NULL;
        }
    }
    return NULL;
}

GVariant *worker_call(struct worker *worker, const char *task, GVariant *request,
                      enum worker_time time, const struct job *job, GError **error)
{
    g_autoptr(GVariant) owned = g_variant_ref_sink(request);
    if (worker->pid && is_readable(worker, 0)) /* it died while idle */
        reap(worker);
    gint64 deadline = time == WORKER_UNLIMITED
                          ? G_MAXINT64
                          : g_get_monotonic_time() + limit(LIMIT_WORKER_SECONDS) * G_USEC_PER_SEC;
    GVariant *result = NULL;
    if (worker->pid || start(worker, error)) {
        frame_send(worker->channel, task, owned); /* a failure shows as the worker's death */
        result = await_result(worker, deadline, job, error);
    }
    if (!result)
        reap(worker);
    return result;
}
