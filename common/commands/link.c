#include "common/command.h"

const struct command link_commands[] = {
    {0},
};
