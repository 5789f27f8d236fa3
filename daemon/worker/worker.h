/* daemon/worker/worker.h: the daemon's side of a worker process. One thread at a time may use it.
 */
#ifndef TL_DAEMON_WORKER_WORKER_H
#define TL_DAEMON_WORKER_WORKER_H
#include "daemon/worker/job.h"

typedef struct worker worker;

/* The process starts at the first call, and again at the first call after it has died. */
struct worker *worker_new(void);
void worker_free(struct worker *worker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(worker, worker_free)

/* Ends the process, which gives its memory back. */
void worker_stop(struct worker *worker);

enum worker_time { WORKER_UNLIMITED, WORKER_TIME_LIMITED };

/* Runs a task and waits for its result. Consumes a floating `request`. A crash is ERROR_INPUT, too
 * much time ERROR_LIMIT, a cancelled job ERROR_CANCELLED; after any error the process is gone. */
GVariant *worker_call(struct worker *worker, const char *task, GVariant *request,
                      enum worker_time time, const struct job *job, GError **error);
#endif
