#include "client/lsp/source/declaration.h"

#include "common/each.h"

#define QUALIFIERS                                                                           \
    "const volatile restrict __restrict __restrict__ _Atomic static extern inline register " \
    "mutable constexpr thread_local _Thread_local typedef virtual explicit friend typename"
#define BUILT_IN_TYPES "void char short int long float double signed unsigned bool _Bool auto"
#define NOT_TYPES                                                                          \
    "return else do case sizeof new delete throw using operator public private protected " \
    "co_return co_yield co_await and or not define " TAG_WORDS
#define TYPE_OPERATORS "typeof __typeof __typeof__ decltype"

static bool is_in_capitals(struct text *text, int word)
{
    g_autofree char *name = token_text(text, word), *capitals = g_ascii_strup(name, -1);
    return g_str_equal(name, capitals);
}

/* Like GUARDED_BY(lock) after a field's name. */
static bool is_trailing_macro(struct text *text, int word)
{
    return token_is_word(text, word) && token_is(text, word + 1, "(") &&
           token_is(text, token_after(text, word + 1), "; =") && is_in_capitals(text, word);
}

/* A word with arguments that starts a statement in a record, and is not the name of a constructor.
 */
static bool is_member_macro(struct text *text, int word)
{
    struct record record;
    g_autofree char *name = token_text(text, word);
    return token_is_word(text, word) && token_is(text, word + 1, "(") &&
           record_from_brace(text, token_parent(text, word), &record) &&
           !token_is(text, record.name, name) &&
           (statement_start(text, word) == word || token_is(text, word - 1, QUALIFIERS));
}

bool is_member_macro_argument(struct text *text, int word, struct record *record)
{
    int open = token_parent(text, word);
    return token_is(text, word - 1, "( ,") && token_is(text, word + 1, ", )") &&
           is_member_macro(text, open - 1) && token_is(text, token_after(text, open), ";") &&
           record_from_brace(text, token_parent(text, open), record);
}

static bool may_follow_name(struct text *text, int token)
{
    return token_is(text, token, "= ; , ) [ : ( {") || is_trailing_macro(text, token) ||
           token_at(text, token)->kind == TOKEN_DIRECTIVE_END ||
           (is_annotation(text, token) && token_is(text, token + 1, "; , = ( )"));
}

/* `(*name)(...)` and `(*name[2])[3]` are read from their brackets. Returns the first token. */
static int declarator_start(struct text *text, int word)
{
    int open = token_parent(text, word), at = word - 1;
    while (token_is(text, at, "* & const"))
        at--;
    bool wrapped = at == open && token_is(text, open, "(") && token_is(text, open + 1, "* &") &&
                   token_is(text, token_after(text, open), "( [");
    return wrapped ? open : name_start(text, word);
}

/* The last token of the type before a declarator. */
static int skip_to_type(struct text *text, int at, bool *is_pointer)
{
    for (;; at--) {
        *is_pointer |= token_is(text, at, "* & &&");
        if (token_is(text, at, ")") && is_annotation(text, token_before(text, at)) &&
            !token_is(text, token_before(text, at), TYPE_OPERATORS))
            at = token_before(text, at);
        else if (!token_is(text, at, "* & && ... " QUALIFIERS) &&
                 !(is_annotation(text, at) &&
                   (token_is(text, at - 1, "* }") ||
                    (token_is_word(text, at - 1) &&
                     !token_is(text, at - 1, QUALIFIERS " " NOT_TYPES)))))
            return at;
    }
}

/* Tells `Table *t` from `rows * t`. */
static bool may_start_declaration(struct text *text, int type)
{
    int before = name_start(text, type) - 1, open = token_parent(text, type);
    if (token_is(text, type, BUILT_IN_TYPES) || token_is(text, before, QUALIFIERS " " TAG_WORDS))
        return true;
    if (token_is(text, before, "( ,"))
        return token_is(text, open, "(") &&
               (token_is(text, open - 1, "for catch ] )") ||
                token_is(text, token_after(text, open), "{ const") ||
                token_is(text, type + 3, "=") || enclosing_function(text, open) == open - 1);
    if (token_is_word(text, before))
        return !token_is(text, before, NOT_TYPES);
    return token_at(text, before)->kind != TOKEN_MARK || token_is(text, before, "; { } : > )");
}

static bool read_type(struct text *text, int start, struct declaration *declaration)
{
    struct record record;
    bool is_pointer = token_is(text, start, "(");
    int at = skip_to_type(text, start - 1, &is_pointer);
    declaration->type = NO_TOKEN;
    if (token_is(text, at, ")")) /* or a member's type is a macro's, as in TAILQ_ENTRY(job) link */
        return token_is(text, token_before(text, at), TYPE_OPERATORS) ||
               (is_member_macro(text, token_before(text, at)) && !token_is(text, start + 1, "("));
    if (token_is(text, at, "}")) {
        declaration->type = at;
        return record_from_brace(text, token_at(text, at)->partner, &record);
    }
    bool has_arguments = token_is(text, at, ">");
    if (has_arguments)
        at = angle_partner(text, at) - 1;
    if (!token_is_word(text, at) || token_is(text, at, NOT_TYPES " template"))
        return false;
    if (!token_is(text, at, "auto __auto_type"))
        declaration->type = at;
    return !(is_pointer || has_arguments) || may_start_declaration(text, at);
}

/* In `int a, *b`, the type of `b` is that of `a`. */
static bool read_shared_type(struct text *text, int start, struct declaration *declaration)
{
    int open = token_parent(text, start), comma = start - 1;
    while (token_is(text, comma, "* & const"))
        comma--;
    if (!token_is(text, comma, ",") || token_is(text, open - 1, "= ,") ||
        (token_is(text, open, "( [") && !token_is(text, open - 1, "for")))
        return false;
    for (int at = statement_start(text, start); at < comma && !token_is(text, at, "= , :");
         at = token_after(text, at)) {
        if (token_is(text, at, "<") && angle_partner(text, at) != NO_TOKEN)
            at = angle_partner(text, at);
        else if (token_is_word(text, at) && may_follow_name(text, at + 1) &&
                 read_type(text, at, declaration))
            return token_is(text, at + 1, "= , [ :") || is_annotation(text, at + 1) ||
                   token_is(text, token_after(text, at + 1), ",");
    }
    return false;
}

/* Enumerators, bindings, and the parameters of macros and templates. */
static bool declares_without_type(struct text *text, int word)
{
    struct record record;
    int open = token_parent(text, word);
    if (token_is(text, word - 1, "class typename ..."))
        return token_is(text, word + 1, ", > =");
    if (token_is(text, word - 1, "define namespace"))
        return true;
    if (word - 1 != open && !token_is(text, word - 1, ",") &&
        token_at(text, word - 1)->kind != TOKEN_DIRECTIVE_END)
        return false;
    if (token_is(text, open, "("))
        return token_is(text, open - 2, "define") &&
               token_at(text, open - 1)->span.end == token_at(text, open)->span.start;
    if (token_is(text, open, "["))
        return token_is(text, open - 1, "auto & &&") || token_is(text, word + 1, "=");
    return record_from_brace(text, open, &record) && token_is(text, record.tag, "enum");
}

static bool statement_has(struct text *text, int token, const char *choices)
{
    for (int at = statement_start(text, token); at < token; at = token_after(text, at))
        if (token_is(text, at, choices))
            return true;
    return false;
}

bool declaration_at(struct text *text, int word, struct declaration *declaration)
{
    *declaration = (struct declaration){word, NO_TOKEN, token_parent(text, word), false, false};
    if (!token_is_word(text, word) || token_is(text, word - 1, ". ->"))
        return false;
    declaration->is_typedef = token_is(text, word - 1, "using") && token_is(text, word + 1, "=");
    if (declaration->is_typedef || declares_without_type(text, word))
        return true;
    int start = declarator_start(text, word);
    struct record record;
    if (!may_follow_name(text, word + 1) || token_is(text, word, QUALIFIERS " final override") ||
        (record_from_tag(text, start - 2, &record) && record.name == word) ||
        !(read_type(text, start, declaration) || read_shared_type(text, start, declaration)))
        return false;
    declaration->bracket = token_parent(text, start);
    declaration->is_typedef = statement_has(text, start, "typedef");
    declaration->is_function = token_is(text, word + 1, "(");
    return true;
}

/* The last token of the statement that goes on at `at`. */
static int statement_end(struct text *text, int at)
{
    int parent = token_parent(text, at);
    for (; at < token_count(text) && token_parent(text, at) == parent; at = token_after(text, at)) {
        int next = token_after(text, at);
        if (token_is(text, at, "; {") && !token_is(text, next, "else , {"))
            return next - 1;
    }
    return at;
}

static int scope_end(struct text *text, const struct declaration *declaration)
{
    struct record record;
    int open = declaration->bracket;
    if (token_is(text, declaration->name - 1, "define"))
        return token_count(text);
    if (token_is(text, declaration->name - 1, "class typename ...") && !token_is(text, open, "("))
        return statement_end(text, declaration->name);
    if (token_is(text, open, "[") || token_is(text, open - 2, "define") ||
        (record_from_brace(text, open, &record) && token_is(text, record.tag, "enum") &&
         !token_is(text, record.tag + 1, "class struct")))
        open = token_parent(text, open);
    if (token_is(text, open, "("))
        return statement_end(text, open);
    return open == NO_TOKEN ? token_count(text) : token_at(text, open)->partner;
}

bool declaration_find(struct text *text, int word, struct declaration *declaration)
{
    if (declaration_at(text, word, declaration))
        return true;
    for (int from = word, at; (at = token_at(text, from)->namesake) != NO_TOKEN;) {
        if (!declaration_at(text, at, declaration) || token_is(text, at - 1, "::"))
            token_skip_namesake(text, from);
        else if (word <= scope_end(text, declaration))
            return true;
        else
            from = at;
    }
    return false;
}

bool declaration_after(struct text *text, const struct record *record,
                       struct declaration *declaration)
{
    for (int at = record->close + 1; token_is_word(text, at) || token_is(text, at, "* (");
         at = token_after(text, at))
        if (!token_is(text, at + 1, "(") && declaration_at(text, at, declaration))
            return true;
    return false;
}

GHashTable *record_fields(struct text *text, const struct record *record)
{
    GHashTable *fields = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GArray) arguments = ARRAY_OF(int);
    for (int at = record->open + 1; at < record->close;
         at = token_is(text, at, "{ #") ? token_after(text, at) : at + 1) {
        struct declaration found;
        if (is_member_macro_argument(text, at, &(struct record){0}))
            g_array_append_val(arguments, at);
        if (!declaration_at(text, at, &found) || found.bracket != record->open ||
            found.is_function || found.is_typedef)
            continue;
        char *name = token_text(text, at);
        g_hash_table_insert(fields, name,
                            GINT_TO_POINTER(g_hash_table_contains(fields, name) ? NO_TOKEN : at));
    }
    EACH(const int, argument, arguments) {
        g_autofree char *name = token_text(text, *argument);
        if (!g_hash_table_contains(fields, name))
            g_hash_table_insert(fields, g_steal_pointer(&name), GINT_TO_POINTER(*argument));
    }
    return fields;
}

int record_field(GHashTable *fields, const char *name)
{
    gpointer token = name ? g_hash_table_lookup(fields, name) : NULL;
    return token ? GPOINTER_TO_INT(token) : NO_TOKEN;
}
