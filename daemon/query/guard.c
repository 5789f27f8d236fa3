#include "daemon/query/conflicts.h"

const struct method guard_methods[] = {
    {"conflicts", answer_conflicts, METHOD_READS},
    {0},
};
