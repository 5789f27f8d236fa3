#include "client/action.h"

const struct action usage_actions[] = {
    {0},
};
