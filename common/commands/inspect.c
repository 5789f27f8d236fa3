#include "common/command.h"

const struct command inspect_commands[] = {
    {"global", "Show a global variable's type, place and initial value",
     "A global that start-up code sets is 'dynamic'. With --fold that code is evaluated, not run: "
     "the answer is the value when main() starts, or what it depends on.",
     .example = "typelink global default_config --fold",
     PARAMS({"name", PARAM_TEXT, "NAME", "a source name, its last part, a symbol, or a glob",
             .positional = true, .required = true},
            {"fold", PARAM_FLAG, .help = "work out what start-up code sets it to"}, WINDOW_PARAMS)},
    {"verify", "Check files, or the linked program, and name the remedy for each problem",
     "PATH is as for 'add', but nothing is added, and no index is needed. The exit status is 1 "
     "when there is a problem.",
     .example = "typelink verify out.ll",
     PARAMS({"paths", PARAM_PATHS, "PATH", "what to check; by default the linked program",
             .positional = true})},
    {"opcodes", "Count the linked program's instructions", .example = "typelink opcodes udiv",
     PARAMS({"opcode", PARAM_TEXT, "OPCODE", "list the functions that contain this one",
             .positional = true},
            WINDOW_PARAMS)},
    {0},
};
