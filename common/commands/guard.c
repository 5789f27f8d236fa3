#include "common/command.h"

const struct command guard_commands[] = {
    {"conflicts", "Find names with several layouts in one program",
     "An error can corrupt memory: one definition compiled into two layouts, a breach of C++'s\n"
     "one-definition rule, or a C type that passes between the modules through a function or\n"
     "global. Anything else is a note. The exit status is 1 when there is an error.",
     "typelink conflicts --errors",
     .params = PARAMS({"errors", PARAM_FLAG, .help = "leave out the notes"}, WINDOW_PARAMS)},
    {0},
};
