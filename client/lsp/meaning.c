/* For a field there are three sources, best first: the declarations in the text, which hold for
 * unsaved lines too; the accesses that the index recorded at that place; and a unique name. */
#include "client/lsp/meaning.h"

#include <string.h>

#include "client/lsp/infer.h"
#include "client/lsp/records.h"
#include "client/lsp/source/expression.h"
#include "common/each.h"

/* Accesses are fetched for whole blocks of lines, so that neighbours share one question. A
 * statement's access may be recorded some lines from the member's name. */
enum { BLOCK_LINES = 1024, STATEMENT_LINES = 16 };

const cJSON *recorded_accesses(struct document *document, const char *name, gint64 first_line,
                               gint64 last_line)
{
    cJSON *params = document_params(document);
    json_put_text(params, "name", name);
    json_put_int(params, "first", MAX(first_line, 1));
    json_put_int(params, "last", last_line);
    return json_get(index_ask(document->index, "editor/accesses", params), "accesses");
}

/* The word's twin in the compiled text, if the expression that it ends is unchanged. */
static int compiled_twin(struct document *document, int word)
{
    int twin = document_built_token(document, word), start = chain_start(document->live, word);
    for (int at = start; at < word; at++)
        if (document_built_token(document, at) != twin - (word - at))
            return NO_TOKEN;
    return twin != NO_TOKEN && twin - chain_start(document->built, twin) == word - start ? twin
                                                                                         : NO_TOKEN;
}

static GArray *recorded_fields(struct document *document, int word, const char *name)
{
    GArray *fields = ARRAY_OF(struct cursor_target);
    int twin = compiled_twin(document, word);
    if (twin == NO_TOKEN)
        return fields;
    gint64 line = token_at(document->built, twin)->line + 1, block = line - line % BLOCK_LINES;
    const cJSON *access, *accesses = recorded_accesses(document, name, block - STATEMENT_LINES,
                                                       block + BLOCK_LINES + STATEMENT_LINES);
    cJSON_ArrayForEach(access, accesses) {
        const cJSON *place = json_get(access, "location");
        if (ABS(json_int(place, "line") - line) > STATEMENT_LINES)
            continue;
        struct access_site site = access_site(document->built, access, name);
        if (site.first <= twin && twin <= site.last)
            targets_add(document->index, fields, json_text(access, "type"),
                        json_text(access, "field"));
    }
    return fields;
}

static GArray *only_field_named(struct document *document, const char *name)
{
    cJSON *params = cJSON_CreateObject();
    json_put_text(params, "name", name);
    const cJSON *owner = index_ask(document->index, "editor/owner", params);
    GArray *fields = ARRAY_OF(struct cursor_target);
    targets_add(document->index, fields, json_text(owner, "type"), json_text(owner, "field"));
    return fields;
}

/* Takes `inferred`, which is NULL when the text does not tell. */
static struct token_meaning field_meaning(struct document *document, int word, GArray *inferred)
{
    g_autoptr(GArray) by_text = inferred;
    if (by_text && by_text->len == 1)
        return (struct token_meaning){.targets = g_steal_pointer(&by_text)};
    g_autofree char *name = token_text(document->live, word);
    g_autoptr(GArray) recorded = recorded_fields(document, word, name);
    bool may_guess = !by_text && token_is(document->live, word - 1, ". ->") &&
                     !token_is(document->live, word + 1, "( < ::");
    if (!recorded->len && may_guess)
        return (struct token_meaning){only_field_named(document, name), .by_name_alone = true};
    return (struct token_meaning){.targets = recorded->len || !by_text ? g_steal_pointer(&recorded)
                                                                       : g_steal_pointer(&by_text)};
}

/* For the name in a record's head, or the keyword of a record that has none. */
static bool heads_record(struct text *text, int word, struct record *record)
{
    struct record outer;
    if (record_from_tag(text, word, record))
        return record->name == NO_TOKEN && !record_is_inline(text, record, &outer);
    for (int at = word - 1; token_is_word(text, at) || token_is(text, at, ") ] > ::");
         at = token_before(text, at))
        if (record_from_tag(text, at, record))
            return record->name == word;
    return false;
}

static GArray *fields_named(struct document *document, const struct record *record, int word)
{
    g_autoptr(GArray) owners = record_targets(document, record);
    g_autofree char *name = token_text(document->live, word);
    return targets_member(document->index, owners, name);
}

static struct token_meaning declared_meaning(struct document *document, int word,
                                             const struct declaration *declaration)
{
    struct record record;
    if (declaration->is_typedef)
        return (struct token_meaning){infer_type(document, word),
                                      .is_declaration = declaration->name == word};
    if (declaration->is_function ||
        !record_from_brace(document->live, declaration->bracket, &record))
        return (struct token_meaning){.targets = ARRAY_OF(struct cursor_target)};
    return (struct token_meaning){fields_named(document, &record, word),
                                  .is_declaration = declaration->name == word};
}

struct token_meaning meaning_of(struct document *document, int word)
{
    struct text *text = document->live;
    struct declaration declaration;
    struct record record;
    if (names_member(text, word))
        return field_meaning(document, word, infer_member(document, word));
    if (heads_record(text, word, &record))
        return (struct token_meaning){record_targets(document, &record), .is_declaration = true};
    if (declaration_at(text, word, &declaration))
        return declared_meaning(document, word, &declaration);
    if (is_member_macro_argument(text, word, &record)) {
        g_autoptr(GArray) fields = fields_named(document, &record, word);
        g_autoptr(GHashTable) declared = record_fields(text, &record);
        g_autofree char *name = token_text(text, word);
        if (fields->len && record_field(declared, name) == word)
            return (struct token_meaning){g_steal_pointer(&fields), .is_declaration = true};
    }
    if (name_is_tagged(text, word) || token_is(text, word + 1, "::") ||
        token_is_word(text, word + 1))
        return (struct token_meaning){.targets = infer_type(document, word)};
    if (find_variable(text, word, &declaration))
        return declared_meaning(document, word, &declaration);
    g_autoptr(GArray) own = infer_own_field(document, word);
    if (own && own->len)
        return field_meaning(document, word, g_steal_pointer(&own));
    if (is_used_as_value(text, word))
        return own ? field_meaning(document, word, g_steal_pointer(&own))
                   : (struct token_meaning){.targets = ARRAY_OF(struct cursor_target)};
    return (struct token_meaning){.targets = infer_type(document, word)};
}
