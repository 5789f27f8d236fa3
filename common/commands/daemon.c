#include "common/command.h"

const struct command daemon_commands[] = {
    {"stop", "Stop the index's daemon", .example = "typelink stop",
     PARAMS(
         {"wait", PARAM_FLAG, .help = "let running requests finish instead of cancelling them"})},
    {.name = "subscribe"},
    {.name = "version"},
    {0},
};
