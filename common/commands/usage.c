#include "common/command.h"

const struct command usage_commands[] = {
    {0},
};
