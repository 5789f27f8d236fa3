#include "common/command.h"

#define NAME_PARAM \
    {"name", PARAM_TEXT, "NAME", "the program's name", .positional = true, .required = true}

const struct command link_commands[] = {
    {"link", "Link the modules into one file of bitcode or text IR",
     "The result is the program that llvm-link makes of the same modules, with one copy of each "
     "debug type. The daemon keeps it linked, and after an edit redoes only a part.",
     .example = "typelink link -o program.bc",
     PARAMS(OUTPUT_PARAM("the file to write; text IR when it ends in .ll"),
            {"strip_debug", PARAM_FLAG, .help = "leave out the debug info"},
            {"instrument_entry", PARAM_TEXT, "HOOK",
             .help = "call void HOOK(const char *symbol) at the start of each function"},
            {"uses", PARAM_TYPE, "TYPE",
             .help = "with --instrument-entry: only the functions that use TYPE"})},
    {"symbols", "List the functions and variables, and the modules that define them",
     .example = "typelink symbols 'lua_*' --undefined",
     PARAMS(GLOB_PARAM("only symbols or source names that match, with * ? and [...]"),
            {"undefined", PARAM_FLAG, .help = "only symbols that no module defines"},
            {"duplicates", PARAM_FLAG, .help = "only symbols whose definitions clash in a link"},
            WINDOW_PARAMS)},
    {"program.set", "Name an ordered set of modules as a program",
     "One index can hold several executables; --program NAME narrows any command to one of them. "
     "PATH is as for 'add', and files that are new or have changed are added.",
     "typelink program set server main.bc lib/",
     PARAMS(NAME_PARAM, {"paths", PARAM_PATHS, "PATH", "its modules, in link order",
                         .positional = true, .required = true}),
     .creates_index = true},
    {"program.list", "List the programs", .example = "typelink program list"},
    {"program.remove", "Forget a program; its modules stay in the index",
     .example = "typelink program remove server", PARAMS(NAME_PARAM)},
    {0},
};
