#include "client/lsp/infer.h"

#include <string.h>

#include "client/lsp/lookup.h"
#include "client/lsp/records.h"
#include "client/lsp/source/expression.h"
#include "common/each.h"

#define CASTS "static_cast reinterpret_cast dynamic_cast const_cast"
enum { DEEPEST = 48 };

/* Every step goes one deeper, so that long chains and circular typedefs end. */
struct step {
    struct document *document;
    struct text *text;
    int depth;
};

static GArray *types_named(struct step step, int word, bool through_pointers);
static GArray *expression_targets(struct step step, int last);
static GArray *member_targets(struct step step, int word);

static struct step deeper(struct step step)
{
    step.depth++;
    return step;
}

/* Takes `owners`, and passes on NULL. */
static GArray *member_of(struct step step, GArray *owners, int word)
{
    g_autoptr(GArray) taken = owners;
    g_autofree char *name = token_text(step.text, word);
    return taken ? targets_member(step.document->index, taken, name) : NULL;
}

/* NULL when the declaration does not spell its type. */
static GArray *declared_targets(struct step step, const struct declaration *declaration)
{
    struct record record;
    if (record_from_brace(step.text, token_at(step.text, declaration->type)->partner, &record))
        return record_targets(step.document, &record);
    return declaration->type == NO_TOKEN ? NULL
                                         : types_named(deeper(step), declaration->type, true);
}

static GArray *indexed_types(struct step step, int word)
{
    struct text *text = step.text;
    if (!token_is_word(text, word))
        return ARRAY_OF(struct cursor_target);
    int last = token_is(text, word + 1, "<") ? MAX(word, angle_partner(text, word + 1)) : word;
    g_autofree char *name = tokens_text(text, name_start(text, word), last);
    g_autofree char *scope = scope_name(text, word), *plain = token_text(text, word);
    bool nearby;
    g_autoptr(GArray) types =
        look_up(step.document, name, scope, name_is_tagged(text, word), &nearby);
    struct record own; /* which another file's type of that name must not stand in for */
    if (types->len && !nearby && record_named(text, plain, false, &own))
        return record_targets(step.document, &own);
    return g_steal_pointer(&types);
}

static GArray *types_named(struct step step, int word, bool through_pointers)
{
    struct text *text = step.text;
    struct declaration alias;
    if (step.depth > DEEPEST)
        return ARRAY_OF(struct cursor_target);
    bool is_parameter = token_is(text, word - 1, "class") && declaration_at(text, word, &alias);
    if ((name_is_tagged(text, word) && !is_parameter) || !find_variable(text, word, &alias))
        return indexed_types(step, word);
    if (!alias.is_typedef && token_is(text, alias.name - 1, "class typename ... define"))
        return ARRAY_OF(struct cursor_target);
    if (!alias.is_typedef || alias.type == NO_TOKEN)
        return indexed_types(step, word);
    bool is_same = !token_is(text, alias.name - 1, "* &") && !token_is(text, alias.name + 1, "[");
    if (token_is(text, alias.name + 1, "( )") || !(is_same || through_pointers))
        return ARRAY_OF(struct cursor_target);
    /* Only the index knows which instantiation some arguments stand for. */
    g_autoptr(GArray) exact =
        token_is(text, alias.type + 1, "<") ? indexed_types(step, word) : NULL;
    return exact && exact->len ? g_steal_pointer(&exact) : declared_targets(step, &alias);
}

/* The type in the brackets of a cast that close at `close`. */
static GArray *cast_targets(struct step step, int close)
{
    int at = close - 1;
    while (token_is(step.text, at, "* & const volatile"))
        at--;
    if (token_is(step.text, at, ">"))
        at = angle_partner(step.text, at) - 1;
    return token_is_word(step.text, at) ? types_named(deeper(step), at, true) : NULL;
}

static GArray *own_class(struct step step, int token)
{
    int function = enclosing_function(step.text, token);
    struct record record;
    if (function == NO_TOKEN)
        return NULL;
    if (record_from_brace(step.text, token_parent(step.text, function), &record))
        return record_targets(step.document, &record);
    int colons = function - 1 - token_is(step.text, function - 1, "~");
    if (!token_is(step.text, colons, "::"))
        return NULL;
    bool is_template = token_is(step.text, colons - 1, ">");
    return indexed_types(step, is_template ? angle_partner(step.text, colons - 1) - 1 : colons - 1);
}

static GArray *variable_targets(struct step step, int word)
{
    struct declaration declaration;
    if (token_is(step.text, word, "this"))
        return own_class(step, word);
    if (find_variable(step.text, word, &declaration))
        return declared_targets(step, &declaration);
    g_autoptr(GArray) own = member_of(step, own_class(step, word), word);
    return own && own->len ? g_steal_pointer(&own) : NULL;
}

static GArray *bracketed_targets(struct step step, int close)
{
    struct text *text = step.text;
    struct declaration function;
    int open = token_at(text, close)->partner, inner = open + 1;
    if (token_is(text, open - 1, ">") && token_is(text, angle_partner(text, open - 1) - 1, CASTS))
        return cast_targets(step, open - 1);
    if (chain_start(text, close) < open && !token_is(text, open - 1, ")"))
        return !token_is(text, open - 2, ". ->") && find_variable(text, open - 1, &function) &&
                       function.is_function
                   ? declared_targets(step, &function)
                   : NULL;
    if (token_is(text, open - 1, ")") &&
        !token_is(text, token_before(text, open - 1), "if while for"))
        return NULL;
    if (token_is(text, inner, "(") && token_is(text, token_at(text, inner)->partner - 1, "*"))
        return cast_targets(step, token_at(text, inner)->partner);
    while (token_is(text, inner, "* &"))
        inner++;
    return chain_start(text, close - 1) == inner ? expression_targets(step, close - 1) : NULL;
}

/* The types or the fields whose members follow the expression that ends at `last`. */
static GArray *expression_targets(struct step outer, int last)
{
    struct step step = deeper(outer);
    if (step.depth > DEEPEST)
        return NULL;
    if (token_is(step.text, last, "]"))
        return expression_targets(step, token_before(step.text, last));
    if (token_is(step.text, last, ")"))
        return bracketed_targets(step, last);
    if (!token_is_word(step.text, last))
        return NULL;
    return token_is(step.text, last - 1, ". ->") ? member_targets(step, last)
                                                 : variable_targets(step, last);
}

/* What the braces that open at `open` initialize. */
static GArray *initialized_targets(struct step outer, int open)
{
    struct step step = deeper(outer);
    struct text *text = step.text;
    struct declaration variable;
    if (step.depth > DEEPEST || !token_is(text, open, "{"))
        return NULL;
    if (token_is(text, open - 1, ")"))
        return cast_targets(step, open - 1);
    int name = open - 1 - token_is(text, open - 1, "=");
    while (token_is(text, name, "]"))
        name = token_before(text, name);
    if (token_is(text, name, "{ ,")) { /* an element of an array, or else an unnamed member */
        int list = token_parent(text, open);
        return token_is(text, list - 2, "]") ? initialized_targets(step, list) : NULL;
    }
    if (token_is(text, name - 1, "."))
        return member_targets(step, name);
    return declaration_at(text, name, &variable) ? declared_targets(step, &variable) : NULL;
}

static bool is_constructor_initializer(struct text *text, int word)
{
    if (!token_is(text, word + 1, "( {") || !token_is(text, word - 1, ": ,"))
        return false;
    int function = enclosing_function(text, word);
    return function != NO_TOKEN && token_parent(text, function) == token_parent(text, word) &&
           token_is(text, token_after(text, function + 1), ": noexcept");
}

bool names_member(struct text *text, int word)
{
    return token_is(text, word - 1, ". ->") || is_constructor_initializer(text, word) ||
           (token_is(text, word - 1, ",") && token_is(text, word + 1, ") . [") &&
            token_is(text, token_parent(text, word) - 1, "offsetof container_of"));
}

static GArray *member_targets(struct step step, int word)
{
    GArray *owners;
    if (is_constructor_initializer(step.text, word))
        owners = own_class(step, word);
    else if (token_is(step.text, word - 1, ","))
        owners = cast_targets(step, word - 1);
    else if (token_is(step.text, word - 2, "{ ,") ||
             token_at(step.text, word - 2)->kind == TOKEN_DIRECTIVE_END)
        owners = initialized_targets(step, token_parent(step.text, word));
    else
        owners = expression_targets(step, word - 2);
    return member_of(step, owners, word);
}

bool find_variable(struct text *text, int word, struct declaration *declaration)
{
    return !token_is(text, word - 1, "::") && declaration_find(text, word, declaration);
}

static struct step first_step(struct document *document)
{
    return (struct step){document, document->live, 0};
}

GArray *infer_type(struct document *document, int word)
{
    return types_named(first_step(document), word, false);
}

GArray *infer_member(struct document *document, int word)
{
    return member_targets(first_step(document), word);
}

GArray *infer_own_field(struct document *document, int word)
{
    struct step step = first_step(document);
    return token_is(step.text, word - 1, "::") ? NULL
                                               : member_of(step, own_class(step, word), word);
}
