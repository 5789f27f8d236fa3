/* toolchain/link_line.h: what a linker's command line links. Touches no file. */
#ifndef TL_TOOLCHAIN_LINK_LINE_H
#define TL_TOOLCHAIN_LINK_LINE_H
#include <glib.h>
#include <stdbool.h>

enum link_item_kind { LINK_FILE, LINK_LIBRARY, LINK_GROUP_START, LINK_GROUP_END };

struct link_item {
    enum link_item_kind kind;
    const char *name; /* a path, or what follows -l */
    bool whole_archive, only_static;
};

typedef struct link_line {
    GArray *items;      /* struct link_item */
    GPtrArray *folders; /* of -L */
    GPtrArray *roots;   /* symbols that are needed from the start */
    GPtrArray *wrapped; /* of --wrap */
    bool partial;       /* -r: the output is an object */
    bool looks_back;    /* an archive also serves later inputs, as with lld and mold */
} link_line;

/* `words`, which the result borrows, are a compiler_command's link words. Never fails. */
struct link_line *link_line_parse(const char *const *words);
void link_line_free(struct link_line *line);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(link_line, link_line_free)

/* New: the INPUT and GROUP commands of a linker script, such as libm.so, as link words. */
GStrv link_script_words(const char *text);
#endif
