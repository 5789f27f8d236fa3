#include "client/action.h"

const struct action editor_actions[] = {
    {0},
};
