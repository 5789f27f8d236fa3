#include "daemon/query/request.h"

const struct method inspect_methods[] = {
    {0},
};
