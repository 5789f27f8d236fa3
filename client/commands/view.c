#include "client/action.h"

const struct action view_actions[] = {
    {0},
};
