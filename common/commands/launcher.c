#include "common/command.h"

const struct command launcher_commands[] = {
    {0},
};
