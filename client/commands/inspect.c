#include "client/action.h"

const struct action inspect_actions[] = {
    {0},
};
