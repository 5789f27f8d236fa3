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

enum { CANCEL_CHECK_MILLISECONDS = 50, LEAK_CHECK_MILLISECONDS = 5000 };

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
#ifdef TYPELINK_SANITIZED /* leaks are looked for only in a process that ends by itself */
    if (worker->pid && shutdown(worker->channel, SHUT_WR) == 0)
        poll(&(struct pollfd){.fd = worker->channel, .events = POLLIN}, 1, LEAK_CHECK_MILLISECONDS);
#endif
    reap(worker);
}

void worker_free(struct worker *worker)
{
    worker_stop(worker);
    g_free(worker);
}

/* LLVM spends much of its time in malloc. The daemon itself keeps the C library's allocator, since
 * mimalloc takes a millisecond to set up each request's thread. */
static GStrv worker_environment(void)
{
    GStrv variables = g_get_environ();
#ifndef TYPELINK_SANITIZED
    variables = g_environ_setenv(variables, "LD_PRELOAD", "libmimalloc.so.2", false);
    variables = g_environ_setenv(variables, "G_SLICE", "always-malloc", false);
#endif
    return variables;
}

static bool spawn(struct worker *worker, int channel, int lifeline)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    /* The channel goes by way of standard input, since it may have the lifeline's number. */
    posix_spawn_file_actions_adddup2(&actions, channel, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, lifeline, WORKER_LIFELINE);
    posix_spawn_file_actions_adddup2(&actions, STDIN_FILENO, WORKER_CHANNEL);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    /* A client waits for the end of a starting daemon's standard error. */
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    posix_spawn_file_actions_addclosefrom_np(&actions, WORKER_LIFELINE + 1);
    char *arguments[] = {"typelinkd", "--worker", NULL};
    g_auto(GStrv) environment = worker_environment();
    errno = posix_spawn(&worker->pid, "/proc/self/exe", &actions, NULL, arguments, environment);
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
    struct timeval slice = {.tv_usec = CANCEL_CHECK_MILLISECONDS * G_TIME_SPAN_MILLISECOND};
    setsockopt(channel[1], SOL_SOCKET, SO_RCVTIMEO, &slice, sizeof slice);
    setsockopt(channel[1], SOL_SOCKET, SO_SNDTIMEO, &slice, sizeof slice);
    worker->channel = channel[1];
    worker->lifeline = lifeline[1];
    return started;
}

static bool has_died_idle(const struct worker *worker)
{
    return worker->pid && poll(&(struct pollfd){.fd = worker->channel, .events = POLLIN}, 1, 0) > 0;
}

static void explain_death(struct worker *worker, GError **error)
{
    int status = reap(worker);
    const char *cause = WIFSIGNALED(status) ? g_strsignal(WTERMSIG(status)) : "it exited";
    if (WIFSIGNALED(status) && (WTERMSIG(status) == SIGKILL || WTERMSIG(status) == SIGTERM))
        fail(error, ERROR_INPUT,
             "the process that read it was killed, perhaps for lack of memory; try again");
    else
        fail(error, ERROR_INPUT,
             "LLVM crashed on it (%s): it is damaged and must be rebuilt, or needs more memory "
             "than TYPELINK_WORKER_MB allows",
             cause);
}

struct call {
    const struct job *job;
    gint64 deadline;
    GError *error;
};

static bool call_goes_on(void *owner)
{
    struct call *call = owner;
    return job_continues(call->job, &call->error) &&
           (g_get_monotonic_time() <= call->deadline ||
            limit_exceeded(LIMIT_WORKER_SECONDS, &call->error));
}

/* NULL without an error when the worker has died or talks nonsense. */
static GVariant *await_result(const struct channel *channel, struct call *call)
{
    for (;;) {
        g_autofree char *label = NULL;
        g_autoptr(GVariant) body = frame_receive(channel, &label);
        const char *text;
        guint32 first, second;
        if (!body || strcmp(label, FRAME_RESULT) == 0)
            return g_steal_pointer(&body);
        if (g_variant_is_of_type(body, G_VARIANT_TYPE("(is)"))) {
            g_variant_get(body, "(i&s)", &first, &text);
            fail(&call->error, first, "%s", text);
        }
        if (!g_variant_is_of_type(body, G_VARIANT_TYPE("(suu)")))
            return NULL;
        g_variant_get(body, "(&suu)", &text, &first, &second);
        job_progress(call->job, text, first, second);
    }
}

GVariant *worker_call(struct worker *worker, const char *task, GVariant *request,
                      enum worker_time time, const struct job *job, GError **error)
{
    g_autoptr(GVariant) owned = g_variant_ref_sink(request);
    if (has_died_idle(worker))
        reap(worker);
    struct call call = {job, G_MAXINT64, NULL};
    if (time == WORKER_TIME_LIMITED)
        call.deadline = g_get_monotonic_time() + limit(LIMIT_WORKER_SECONDS) * G_USEC_PER_SEC;
    if (call_goes_on(&call) && (worker->pid || start(worker, &call.error))) {
        struct channel channel = {worker->channel, call_goes_on, &call};
        GVariant *result = frame_send(&channel, task, owned) ? await_result(&channel, &call) : NULL;
        if (result)
            return result;
    }
    if (call.error)
        g_propagate_error(error, call.error);
    else
        explain_death(worker, error);
    reap(worker);
    return NULL;
}
