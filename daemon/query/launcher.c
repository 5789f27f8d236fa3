#include "daemon/query/request.h"

const struct method launcher_methods[] = {
    {0},
};
