#include "daemon/query/request.h"

const struct method view_methods[] = {
    {0},
};
