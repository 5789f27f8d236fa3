#include "common/command.h"

const struct command view_commands[] = {
    {"graph", "Draw the bases, embeddings and pointers around a type",
     "An edge leads from a type to what it derives from, embeds or points to, and names the "
     "members "
     "concerned. SVG needs Graphviz.",
     "typelink graph Table --depth 2 --format svg > table.svg",
     .params = PARAMS(
         TYPE_PARAM, {"depth", PARAM_COUNT, "N", .help = "go N steps from the type; by default 1"},
         {"format", PARAM_CHOICE, "dot|mermaid|svg", .help = "the notation; by default dot"},
         {"nodes", PARAM_COUNT, "N", .help = "draw at most N types; by default 60"})},
    {"report", "Write one HTML page about all the types",
     "The page works offline. It searches and sorts the types, draws each layout, links related "
     "types, and lists the worst padding and the conflicts.",
     "typelink report -o types.html", .params = PARAMS(OUTPUT_PARAM("the page to write"))},
    {"complete", .example = "typelink complete -- show Tab",
     PARAMS({"words", PARAM_WORDS, "WORD", "a command line, up to the word to complete",
             .positional = true})},
    {"manual", .example = "typelink manual /usr/local/share/man/man1",
     PARAMS({"folder", PARAM_PATH, "DIR", "where to write the man pages", .positional = true,
             .required = true})},
    {"type-names", .params = PARAMS({"prefix", .kind = PARAM_TEXT})},
    {0},
};
