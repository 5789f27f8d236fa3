#include "common/command.h"

const struct command index_commands[] = {
    {"add", "Add modules to the index, or replace them",
     "PATH is LLVM bitcode, text IR, a folder to search for these, @FILE with one path a line, "
     "or - for such a list on standard input. Link order is the order of first addition.",
     "typelink add build/*.bc",
     PARAMS({"paths", PARAM_PATHS, "PATH", "what to add", .positional = true, .required = true}),
     .creates_index = true},
    {"remove", "Remove modules from the index", .example = "typelink remove build/old.bc",
     PARAMS({"paths", PARAM_PATHS, "PATH", "a module, or a folder or archive that holds modules",
             .positional = true, .required = true})},
    {"refresh", "Bring every module in line with its file", .example = "typelink refresh"},
    {"modules", "List the modules in link order", .example = "typelink modules",
     PARAMS(WINDOW_PARAMS)},
    {"status", "Show the state of the index and its daemon", .example = "typelink status"},
    {0},
};
