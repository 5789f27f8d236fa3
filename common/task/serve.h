/* common/task/serve.h: the inside of a worker process, which is the only place where LLVM runs. */
#ifndef TL_COMMON_TASK_SERVE_H
#define TL_COMMON_TASK_SERVE_H
#include <glib.h>

#include "common/task/message.h"

/* `run` gets the task's request, and either calls task_answer() or fails. */
struct task_handler {
    const struct task *task;
    bool (*run)(const void *request, GError **error);
};

/* Answers requests until the daemon hangs up. The list ends with a NULL task. The process dies
 * with the daemon, even in the middle of a task. */
void task_serve(const struct task_handler *handlers);

/* Copies the reply, which is sent once the handler has returned. Always true. */
bool task_answer(const void *reply);

void task_progress(const char *stage, guint done, guint total);

/* For a task that reads an unchecked file. The limit stays for the life of the process. */
void task_limit_memory(void);

/* Answers the current request with this error, and ends the process. */
G_GNUC_NORETURN void task_abort(const char *message);
#endif
