#include "client/action.h"

const struct action link_actions[] = {
    {0},
};
