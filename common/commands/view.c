#include "common/command.h"

const struct command view_commands[] = {
    {0},
};
