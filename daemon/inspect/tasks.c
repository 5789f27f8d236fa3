#include "daemon/worker/task.h"

const struct task inspect_tasks[] = {
    {0},
};
