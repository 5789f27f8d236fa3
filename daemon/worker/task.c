#include "daemon/worker/task.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "common/error.h"
#include "common/io.h"
#include "common/limits.h"
#include "daemon/worker/frame.h"

static const struct channel to_daemon = {.fd = WORKER_CHANNEL};

static GVariant *run(const struct task *const *families, const char *name, GVariant *request,
                     GError **error)
{
    for (; *families; families++)
        for (const struct task *task = *families; task->name; task++)
            if (strcmp(task->name, name) == 0)
                return task->run(request, error);
    fail(error, ERROR_INTERNAL, "a worker has no task '%s'", name);
    return NULL;
}

static void send_error(enum error_code code, const char *message)
{
    g_autofree char *valid = g_utf8_make_valid(message, -1);
    frame_send(&to_daemon, FRAME_ERROR, g_variant_new("(is)", code, valid));
}

/* The kernel kills this process when the lifeline closes. PR_SET_PDEATHSIG would fire as soon as
 * the thread that started it ends. False when the daemon has gone already. */
static bool die_with_daemon(void)
{
    fcntl(WORKER_LIFELINE, F_SETSIG, SIGKILL);
    fcntl(WORKER_LIFELINE, F_SETOWN, getpid());
    fcntl(WORKER_LIFELINE, F_SETFL, O_ASYNC);
    return poll(&(struct pollfd){.fd = WORKER_LIFELINE}, 1, 0) == 0;
}

/* When the machine runs out of memory, a worker should go before the daemon or the build. */
static void offer_to_die_first(void)
{
    IO_AUTOCLOSE int fd = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);
    io_write_all(fd, "1000", strlen("1000"));
}

void task_serve(const struct task *const *families)
{
    prctl(PR_SET_NAME, "typelinkd-work");
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    offer_to_die_first();
    if (!die_with_daemon())
        return;
    for (;;) {
        g_autofree char *name = NULL;
        g_autoptr(GVariant) request = frame_receive(&to_daemon, &name);
        if (!request)
            return;
        g_autoptr(GError) error = NULL;
        g_autoptr(GVariant) result = run(families, name, request, &error);
        if (result)
            frame_send(&to_daemon, FRAME_RESULT, g_variant_take_ref(result));
        else
            send_error(error_code(error), error->message);
    }
}

void task_progress(const char *stage, guint done, guint total)
{
    frame_send(&to_daemon, FRAME_PROGRESS, g_variant_new("(suu)", stage, done, total));
}

void task_limit_memory(void)
{
#ifndef TYPELINK_SANITIZED /* a sanitizer reserves terabytes of its own */
    rlim_t bytes = limit(LIMIT_WORKER_MB) * MEGABYTE;
    setrlimit(RLIMIT_DATA, &(struct rlimit){bytes, bytes});
#endif
}

void task_abort(const char *message)
{
    send_error(ERROR_INPUT, message);
    _exit(EXIT_TROUBLE);
}
