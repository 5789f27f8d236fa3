#include "client/action.h"

const struct action guard_actions[] = {
    {0},
};
