#include "toolchain/link_script.h"

#include <string.h>

#include "common/each.h"
#include "common/pattern.h"
#include "toolchain/arguments.h"

struct script_reader {
    const char *at;
    GStringChunk *strings;
    GArray *steps;
};

#define IN_SYMBOLS "_.$"
#define IN_PATHS IN_SYMBOLS "/\\~-+=:@%[]*?"

static void skip_blanks(struct script_reader *reader)
{
    for (;;) {
        while (g_ascii_isspace(*reader->at))
            reader->at++;
        bool is_block = g_str_has_prefix(reader->at, "/*");
        if (!is_block && *reader->at != '#')
            return;
        const char *closer = is_block ? "*/" : "\n", *end = strstr(reader->at + 1, closer);
        reader->at = end ? end + strlen(closer) : reader->at + strlen(reader->at);
    }
}

/* A quoted text, a run of letters, digits and `marks`, or one other character; "" at the end. */
static const char *next_token(struct script_reader *reader, const char *marks)
{
    skip_blanks(reader);
    const char *start = reader->at, *end = start;
    if (*start == '"' && (end = strchr(start + 1, '"'))) {
        reader->at = end + 1;
        return g_string_chunk_insert_len(reader->strings, start + 1, end - start - 1);
    }
    for (end = start; g_ascii_isalnum(*end) || *end & 0x80 || (*end && strchr(marks, *end));)
        end++;
    reader->at = end + (end == start && *end);
    return g_string_chunk_insert_len(reader->strings, start, reader->at - start);
}

static bool accept(struct script_reader *reader, char mark)
{
    skip_blanks(reader);
    bool found = *reader->at == mark;
    reader->at += found;
    return found;
}

static void add_step(struct script_reader *reader, enum script_step_kind kind, const char *word)
{
    g_array_append_vals(reader->steps, &(struct script_step){kind, word}, 1);
}

/* From after an opening parenthesis to its closing one. */
static void read_list(struct script_reader *reader, enum script_step_kind kind)
{
    int depth = 1;
    for (const char *word; depth && *(word = next_token(reader, IN_PATHS));) {
        if (*word == '(' || *word == ')')
            depth += *word == '(' ? 1 : -1;
        else if (*word != ',' && strcmp(word, "AS_NEEDED") != 0)
            add_step(reader, depth > 1 && kind == SCRIPT_INPUT ? SCRIPT_OPTIONAL_INPUT : kind,
                     word);
    }
}

static void skip_list(struct script_reader *reader)
{
    guint count = reader->steps->len;
    read_list(reader, SCRIPT_NEEDS);
    g_array_set_size(reader->steps, count);
}

static bool is_symbol(const char *word)
{
    return g_ascii_isalpha(*word) || *word == '_';
}

/* Functions such as SIZEOF take no symbol, and DEFINED needs none. */
static void read_value(struct script_reader *reader)
{
    for (const char *word; *(word = next_token(reader, IN_SYMBOLS)) && !strchr(";}", *word);) {
        if (is_symbol(word) && !accept(reader, '('))
            add_step(reader, SCRIPT_NEEDS, word);
        else if (is_symbol(word) && !word_matches(word, PATTERNS("ABSOLUTE", "ALIGN", "M??")))
            skip_list(reader);
    }
}

static void read_command(struct script_reader *reader, const char *name)
{
    if (strcmp(name, "GROUP") == 0) {
        add_step(reader, SCRIPT_GROUP_START, NULL);
        read_list(reader, SCRIPT_INPUT);
        add_step(reader, SCRIPT_GROUP_END, NULL);
    } else if (word_matches(name, PATTERNS("INPUT", "STARTUP"))) {
        read_list(reader, SCRIPT_INPUT);
    } else if (strcmp(name, "SEARCH_DIR") == 0) {
        read_list(reader, SCRIPT_FOLDER);
    } else if (strcmp(name, "ENTRY") == 0) {
        read_list(reader, SCRIPT_ENTRY);
    } else if (strcmp(name, "EXTERN") == 0) {
        read_list(reader, SCRIPT_EXTERN);
    } else if (strcmp(name, "HIDDEN") != 0) {
        skip_list(reader);
    }
}

static void skip_block(struct script_reader *reader)
{
    while (*reader->at && *next_token(reader, IN_SYMBOLS) != '}')
        ;
}

GArray *link_script_parse(const char *text, GStringChunk *strings)
{
    struct script_reader reader = {text, strings, ARRAY_OF(struct script_step)};
    while (*reader.at) {
        const char *word = next_token(&reader, IN_SYMBOLS);
        if (strcmp(word, "INCLUDE") == 0) {
            add_step(&reader, SCRIPT_INCLUDE, next_token(&reader, IN_PATHS));
        } else if (strcmp(word, "MEMORY") == 0) {
            skip_block(&reader);
        } else if (*word == '*' && accept(&reader, '(')) {
            skip_list(&reader);
        } else if (is_symbol(word) && accept(&reader, '(')) {
            read_command(&reader, word);
        } else if (is_symbol(word) && accept(&reader, '=') && !accept(&reader, '=')) {
            add_step(&reader, SCRIPT_DEFINES, word);
            read_value(&reader);
        }
    }
    return reader.steps;
}
