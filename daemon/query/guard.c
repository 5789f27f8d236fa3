#include "daemon/query/request.h"

const struct method guard_methods[] = {
    {0},
};
