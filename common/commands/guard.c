#include "common/command.h"

const struct command guard_commands[] = {
    {"conflicts", "Find names with several layouts in one program",
     "An error can corrupt memory: one definition compiled into two layouts, a breach of C++'s\n"
     "one-definition rule, or a C type that passes between the modules through a function or\n"
     "global. Anything else is a note. The exit status is 1 when there is an error.",
     "typelink conflicts --errors",
     .params = PARAMS({"errors", PARAM_FLAG, .help = "leave out the notes"}, WINDOW_PARAMS)},
    {"snapshot", "Write the layouts to a file that is fit to commit",
     "The file is sorted, and has no paths or line numbers. 'typelink diff' compares with it.",
     "typelink snapshot -o types.json", .params = PARAMS(OUTPUT_PARAM("the file to write"))},
    {.name = "layouts"},
    {"diff", "Compare the layouts of two snapshots or indexes",
     "A changed size, alignment, offset, member type or enumerator value is breaking, and so is a\n"
     "removed member. The exit status is 1 when there is a breaking change.",
     "typelink diff types.json",
     .params =
         PARAMS({"old", PARAM_PATH, "OLD", "a snapshot file or an index folder", .positional = true,
                 .required = true},
                {"new", PARAM_PATH, "NEW", "the same; by default this index", .positional = true})},
    {"sql", "Query the index in SQL, read-only",
     "The tables are types, members, holes, definitions, typedefs, type_modules, uses, globals,\n"
     "accesses, modules, programs and symbols. 'SELECT sql FROM sqlite_master' shows their "
     "columns.",
     "typelink sql 'SELECT name, padding FROM types ORDER BY padding DESC LIMIT 10'",
     .params = PARAMS({"query", PARAM_TEXT, "QUERY", "one SELECT statement, in SQLite's dialect",
                       .positional = true, .required = true})},
    {0},
};
