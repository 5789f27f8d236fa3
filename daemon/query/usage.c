#include "daemon/query/request.h"

const struct method usage_methods[] = {
    {0},
};
