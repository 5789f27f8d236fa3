#include "daemon/query/request.h"

const struct method editor_methods[] = {
    {0},
};
