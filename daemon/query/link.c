#include "daemon/query/request.h"

const struct method link_methods[] = {
    {0},
};
