#include "toolchain/link_line.h"

#include <string.h>

#include "common/each.h"
#include "toolchain/arguments.h"

/* Options are spelled here with one dash; the linker also takes the long ones with two. */
/* clang-format off */
static const char *const takes_value[] = {
    "-[AFGILRTYabcefhlmouyz]", "-library", "-library-path", "-undefined", "-require-defined",
    "-entry", "-wrap", "-soname", "-rpath", "-rpath-link", "-script", "-version-script",
    "-dynamic-list", "-dynamic-linker", "-Map", "-defsym", "-plugin", "-plugin-opt", "-output",
    "-exclude-libs", "-just-symbols", "-out-implib", "-retain-symbols-file", "-dependency-file",
    "-filter", "-auxiliary", "-init", "-fini", "-mllvm", NULL,
};
/* clang-format on */

struct link_parser {
    struct link_line *line;
    struct link_item state, saved;
    bool shared, has_start_files;
    const char *entry;
};

static void add_item(struct link_parser *parser, enum link_item_kind kind, const char *name)
{
    struct link_item item = {kind, name, parser->state.whole_archive, parser->state.only_static};
    g_array_append_val(parser->line->items, item);
}

/* The value of an option, from "-u x", "-undefined x" or "-undefined=x". */
static const char *value_of(const char *word, const char *next, const char *letter,
                            const char *name)
{
    if (strcmp(word, name) == 0 || g_strcmp0(word, letter) == 0)
        return next;
    return g_str_has_prefix(word, name) && word[strlen(name)] == '=' ? word + strlen(name) + 1
                                                                     : NULL;
}

/* The same, or from "-lx". */
static const char *joined_value_of(const char *word, const char *next, const char *letter,
                                   const char *name, bool one_dash)
{
    const char *value = value_of(word, next, letter, name);
    return value || !one_dash || !g_str_has_prefix(word, letter) || !word[2] ? value : word + 2;
}

static void take_switch(struct link_parser *parser, const char *word)
{
    if (word_matches(word, PATTERNS("-(", "-start-group")))
        add_item(parser, LINK_GROUP_START, NULL);
    else if (word_matches(word, PATTERNS("-)", "-end-group")))
        add_item(parser, LINK_GROUP_END, NULL);
    else if (word_matches(word, PATTERNS("-whole-archive", "-no-whole-archive")))
        parser->state.whole_archive = word[1] == 'w';
    else if (word_matches(word, PATTERNS("-Bstatic", "-static", "-dn", "-non_shared")))
        parser->state.only_static = true;
    else if (word_matches(word, PATTERNS("-Bdynamic", "-dy", "-call_shared")))
        parser->state.only_static = false;
    else if (strcmp(word, "-push-state") == 0)
        parser->saved = parser->state;
    else if (strcmp(word, "-pop-state") == 0)
        parser->state = parser->saved;
    else if (word_matches(word, PATTERNS("-r", "-relocatable")))
        parser->line->partial = true;
    else if (word_matches(word, PATTERNS("-shared", "-Bshareable")))
        parser->shared = true;
    else if (word_matches(word, PATTERNS("-nostdlib", "-nostartfiles")))
        parser->has_start_files = false;
    else if (word_matches(word, PATTERNS("-fuse-ld=*", "-ld-path=*")))
        parser->line->looks_back = word_matches(word, PATTERNS("*lld*", "*mold*"));
}

static void take_option(struct link_parser *parser, const char *word, const char *next,
                        bool one_dash)
{
    struct link_line *line = parser->line;
    const char *value;
    if ((value = joined_value_of(word, next, "-L", "-library-path", one_dash)))
        g_ptr_array_add(line->folders, (char *)value);
    else if ((value = joined_value_of(word, next, "-l", "-library", one_dash)))
        add_item(parser, LINK_LIBRARY, value);
    else if ((value = joined_value_of(word, next, "-u", "-undefined", one_dash)) ||
             (value = value_of(word, next, NULL, "-require-defined")))
        g_ptr_array_add(line->roots, (char *)value);
    else if ((value = value_of(word, next, "-e", "-entry")))
        parser->entry = value;
    else if ((value = value_of(word, next, NULL, "-wrap")))
        g_ptr_array_add(line->wrapped, (char *)value);
    else if ((value = value_of(word, next, NULL, "-defsym")) && strchr(value, '='))
        g_ptr_array_add(line->roots, strchr(value, '=') + 1);
    else
        take_switch(parser, word);
}

static void add_entry_points(const struct link_parser *parser)
{
    bool is_executable = !parser->shared && !parser->line->partial;
    if (is_executable && parser->has_start_files)
        g_ptr_array_add(parser->line->roots, "main");
    if (parser->entry || (is_executable && !parser->has_start_files))
        g_ptr_array_add(parser->line->roots, (char *)(parser->entry ? parser->entry : "_start"));
}

struct link_line *link_line_parse(const char *const *words)
{
    struct link_line *line = g_new0(struct link_line, 1);
    *line = (struct link_line){ARRAY_OF(struct link_item), g_ptr_array_new(), g_ptr_array_new(),
                               .wrapped = g_ptr_array_new()};
    struct link_parser parser = {line, .has_start_files = true};
    /* The compiler hands these to the linker first, wherever they stand. */
    parser.state.only_static =
        g_strv_contains(words, "-static") || g_strv_contains(words, "-static-pie");
    while (*words) {
        const char *word = *words++;
        bool one_dash = !g_str_has_prefix(word, "--");
        if (*word != '-') {
            add_item(&parser, LINK_FILE, word);
            continue;
        }
        word += !one_dash;
        take_option(&parser, word, *words && word_matches(word, takes_value) ? *words++ : NULL,
                    one_dash);
    }
    add_entry_points(&parser);
    return line;
}

void link_line_free(struct link_line *line)
{
    g_array_unref(line->items);
    g_ptr_array_unref(line->folders);
    g_ptr_array_unref(line->roots);
    g_ptr_array_unref(line->wrapped);
    g_free(line);
}

GStrv link_script_words(const char *text)
{
    g_autoptr(GRegex) token =
        g_regex_new("/\\*.*?\\*/|[()]|[^\\s(),\"]+", G_REGEX_DOTALL | G_REGEX_RAW, 0, NULL);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_autoptr(GMatchInfo) match = NULL;
    bool in_list = false;
    int depth = 0;
    for (g_regex_match(token, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *word = g_match_info_fetch(match, 0);
        if (*word == '(' || *word == ')')
            depth += *word == '(' ? 1 : -1;
        else if (depth == 0)
            in_list = word_matches(word, PATTERNS("INPUT", "GROUP"));
        else if (in_list && !word_matches(word, PATTERNS("/\\**", "AS_NEEDED")))
            g_strv_builder_add(words, word);
    }
    return g_strv_builder_end(words);
}
