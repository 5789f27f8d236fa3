/* daemon/worker/task.h: the inside of a worker process, which is the only place where LLVM runs. */
#ifndef TL_DAEMON_WORKER_TASK_H
#define TL_DAEMON_WORKER_TASK_H
#include <glib.h>

struct task {
    const char *name;
    GVariant *(*run)(GVariant *request, GError **error); /* the result may be floating */
};

/* Answers requests until the daemon hangs up. Each family of tasks ends with a NULL name, and the
 * list of families with NULL. The process dies with the daemon, even in the middle of a task. */
void task_serve(const struct task *const *families);

void task_progress(const char *stage, guint done, guint total);

/* For a task that reads an unchecked file. The limit stays for the life of the process. */
void task_limit_memory(void);

/* Answers the current request with this error, and ends the process. */
G_GNUC_NORETURN void task_abort(const char *message);
#endif
