/* daemon/scan/task.h: the worker task that reads, checks, keeps and scans one file. */
#ifndef TL_DAEMON_SCAN_TASK_H
#define TL_DAEMON_SCAN_TASK_H
#include "daemon/worker/task.h"

#define SCAN_TASK "scan"

/* The batch's number, the index folder, the file, and the content that the index has for it (or
 * ""). Within a batch a worker sends each shared record once. The result is module_facts_encode(),
 * or () when the content is unchanged. */
#define SCAN_REQUEST "(tsss)"

extern const struct task scan_tasks[];
#endif
