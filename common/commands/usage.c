#include "common/command.h"

const struct command usage_commands[] = {
    {"uses", "List the functions and globals that use a type",
     "A use of a type that derives from TYPE or embeds it counts too. TYPE may also be the body of "
     "an unnamed IR struct, such as '{ i64, i64 }'.",
     .example = "typelink uses Table --direct",
     PARAMS(TYPE_PARAM, {"direct", PARAM_FLAG, .help = "only uses of the type itself"},
            {"pointers", PARAM_FLAG, .help = "also uses of types that point to it"},
            {"modules", PARAM_FLAG, .help = "also list the modules"}, WINDOW_PARAMS)},
    {"accesses", "List the reads and writes of a type's fields",
     .example = "typelink accesses Table.flags --writes",
     PARAMS({"type", PARAM_TYPE, "TYPE[.FIELD]", "a type, or one field of it", .positional = true,
             .required = true},
            {"field", .kind = PARAM_TEXT}, {"reads", PARAM_FLAG, .help = "only reads"},
            {"writes", PARAM_FLAG, .help = "only writes"}, WINDOW_PARAMS)},
    {"dead-fields", "List the fields that are never read or never written",
     "Taking a field's address, copying the whole object and a static initialiser all count.",
     .example = "typelink dead-fields 'lua_*'",
     PARAMS(GLOB_PARAM("only types whose name matches, with * ? and [...]"), WINDOW_PARAMS)},
    {"related", "List the types that a type holds or points to, and the reverse",
     .example = "typelink related Table", PARAMS(TYPE_PARAM)},
    {0},
};
