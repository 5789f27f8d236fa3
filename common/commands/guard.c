#include "common/command.h"

const struct command guard_commands[] = {
    {0},
};
