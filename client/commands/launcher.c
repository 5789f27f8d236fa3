/* cc. */
#include "client/cc/launcher.h"
#include "client/action.h"

const struct action launcher_actions[] = {
    {"cc", .run = launcher_run},
    {0},
};
