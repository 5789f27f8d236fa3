#include "daemon/worker/task.h"

const struct task link_tasks[] = {
    {0},
};
