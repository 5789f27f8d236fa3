#include "client/action.h"

const struct action launcher_actions[] = {
    {0},
};
