#include "common/command.h"

const struct command inspect_commands[] = {
    {0},
};
