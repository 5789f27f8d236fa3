#include "common/command.h"

const struct command editor_commands[] = {
    {0},
};
