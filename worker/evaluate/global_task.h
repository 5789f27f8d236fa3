/* worker/evaluate/global_task.h: describes globals as they are when main() starts. */
#ifndef TL_WORKER_EVALUATE_GLOBAL_TASK_H
#define TL_WORKER_EVALUATE_GLOBAL_TASK_H
#include "model/tasks.h"

bool run_global(const void *request, GError **error);
#endif
