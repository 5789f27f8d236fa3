#include "common/command.h"

const struct command view_commands[] = {
    {"complete", .example = "typelink complete -- show Tab",
     PARAMS({"words", PARAM_WORDS, "WORD", "a command line, up to the word to complete",
             .positional = true})},
    {"manual", .example = "typelink manual /usr/local/share/man/man1",
     PARAMS({"folder", PARAM_PATH, "DIR", "where to write the man pages", .positional = true,
             .required = true})},
    {"type-names", .params = PARAMS({"prefix", .kind = PARAM_TEXT})},
    {0},
};
