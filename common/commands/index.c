#include "common/command.h"

const struct command index_commands[] = {
    {"add", "Add modules to the index, or replace them",
     "PATH is LLVM bitcode, text IR, an object with embedded bitcode, an archive, a folder to "
     "search for these, compile_commands.json, @FILE with one path a line, "
     "or - for such a list on standard input. Link order is the order of first addition.",
     "typelink add build/*.bc",
     PARAMS({"paths", PARAM_PATHS, "PATH", "what to add", .positional = true, .required = true}),
     .creates_index = true},
    {"remove", "Remove modules from the index", .example = "typelink remove build/old.bc",
     PARAMS(
         {"paths", PARAM_PATHS, "PATH",
          "a module, its source, or a folder, archive or compile_commands.json that holds modules",
          .positional = true, .required = true})},
    {"refresh", "Bring every module in line with its file",
     "Archives and compilation databases are read again. A module that typelink compiled is "
     "compiled again if its command, its source or one of its headers has changed. A module whose "
     "file is gone is removed.",
     .example = "typelink refresh"},
    {"modules", "List the modules in link order", .example = "typelink modules",
     PARAMS(WINDOW_PARAMS)},
    {"status", "Show the state of the index and its daemon", .example = "typelink status"},
    {0},
};
