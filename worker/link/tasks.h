/* worker/link/tasks.h: the tasks of linking. model/tasks.h says what each does. */
#ifndef TL_WORKER_LINK_TASKS_H
#define TL_WORKER_LINK_TASKS_H
#include "model/tasks.h"

bool run_link(const void *request, GError **error);
bool run_flag(const void *request, GError **error);
bool run_rewrite(const void *request, GError **error);
#endif
