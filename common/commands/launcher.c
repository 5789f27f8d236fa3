#include "common/command.h"

const struct command launcher_commands[] = {
    {"cc", "Run a compiler, and index what it compiles and links",
     "Put it before the compiler in any build. The compiler's files, messages and exit status are "
     "those of a plain build. Beside it, clang makes bitcode for the index, and each link becomes "
     "a program. Whatever goes wrong with that is shown by 'typelink status'. The same command is "
     "installed as typelink-cc.",
     "make CC='typelink cc gcc'",
     PARAMS({"command", PARAM_WORDS, "COMPILER", "the compiler and its arguments",
             .positional = true, .required = true}),
     .creates_index = true},
    {"cc.compiled",
     .params = PARAMS(
         {"output", PARAM_PATH, .required = true}, {"source", PARAM_PATH, .required = true},
         {"directory", PARAM_PATH, .required = true}, {"arguments", PARAM_WORDS, .required = true},
         {"dependencies", PARAM_WORDS, .required = true}, {"stamp", PARAM_TEXT, .required = true},
         {"bitcode", .kind = PARAM_PATH}, {"links", .kind = PARAM_FLAG},
         {"overwrites", .kind = PARAM_FLAG})},
    {"cc.linked", .params = PARAMS({"output", PARAM_PATH, .required = true},
                                   {"directory", PARAM_PATH, .required = true},
                                   {"words", PARAM_WORDS, .required = true})},
    {0},
};
