#include "client/lsp/records.h"

#include <string.h>

#include "common/each.h"

enum { DEEPEST_INLINE = 12 };

/* The token whose line the debug info gives. */
static int record_anchor(const struct record *record)
{
    return record->name == NO_TOKEN ? record->tag : record->name;
}

/* The definition on a line counted from 1, preferring the one with this name to an unnamed one. */
static bool record_on_line(struct text *text, gint64 line, const char *name, struct record *record)
{
    struct text_range span = text_line(text, line - 1);
    bool unnamed = false;
    int end = token_from(text, span.end);
    for (int at = token_from(text, text_line(text, MAX(line - 3, 0)).start); at < end; at++) {
        struct record found;
        if (!record_from_tag(text, at, &found) ||
            token_at(text, record_anchor(&found))->line != line - 1)
            continue;
        bool named = name && token_is(text, found.name, name);
        if (named || (found.name == NO_TOKEN && !unnamed))
            *record = found;
        if (named)
            return true;
        unnamed |= found.name == NO_TOKEN;
    }
    return unnamed;
}

/* The record's own name, or the one that a typedef gives it. */
static int record_title(struct text *text, const struct record *record)
{
    struct declaration declaration;
    if (record->name == NO_TOKEN && declaration_after(text, record, &declaration) &&
        declaration.is_typedef && !token_is(text, declaration.name - 1, "*"))
        return declaration.name;
    return record->name;
}

bool record_named(struct text *text, const char *name, bool only, struct record *record)
{
    int count = 0;
    struct record found;
    for (int at = 0; name && at < token_count(text); at++)
        if (record_from_tag(text, at, &found) && token_is(text, record_title(text, &found), name) &&
            count++ == 0)
            *record = found;
    return only ? count == 1 : count > 0;
}

bool record_is_inline(struct text *text, const struct record *record, struct record *outer)
{
    return record_title(text, record) == NO_TOKEN && !token_is(text, record->tag, "enum") &&
           record_from_brace(text, token_parent(text, record->tag), outer);
}

/* A file that was saved after it was compiled has its definitions on other lines than the index
 * says. Then the name decides, if the text defines it once. */
static GArray *compiled_types(struct document *document, const struct record *record)
{
    int title = record_title(document->live, record);
    int anchor = document_built_token(document, record_anchor(record));
    gint64 line = anchor == NO_TOKEN ? 0 : token_at(document->built, anchor)->line + 1;
    g_autofree char *name = title == NO_TOKEN ? NULL : token_text(document->live, title);
    cJSON *params = document_params(document);
    json_put_text(params, "name", name);
    json_put_int(params, "line", line);
    const cJSON *answer = index_ask(document->index, "editor/defined", params), *id;
    GArray *targets = ARRAY_OF(struct cursor_target);
    if (json_count(answer, "types") &&
        (json_flag(answer, "on_line") ||
         record_named(document->live, name, true, &(struct record){0})))
        cJSON_ArrayForEach(id, json_get(answer, "types"))
            targets_add(document->index, targets, id->valuestring, NULL);
    return targets;
}

static GArray *nested_targets(struct document *document, const struct record *record, int depth)
{
    struct record outer;
    struct declaration field;
    if (!record_is_inline(document->live, record, &outer) || depth == DEEPEST_INLINE)
        return compiled_types(document, record);
    g_autoptr(GArray) around = nested_targets(document, &outer, depth + 1);
    if (!declaration_after(document->live, record, &field))
        return g_steal_pointer(&around);
    g_autofree char *name = token_text(document->live, field.name);
    return targets_member(document->index, around, name);
}

GArray *record_targets(struct document *document, const struct record *record)
{
    return nested_targets(document, record, 0);
}

/* Whether the token declares a field whose type is defined right there. */
static bool record_of_field(struct text *text, int field, struct record *record)
{
    struct declaration declaration;
    return declaration_at(text, field, &declaration) &&
           record_from_brace(text, token_at(text, declaration.type)->partner, record);
}

/* The token that declares `name` in the record or its anonymous members, or NO_TOKEN. In the
 * latter case `anonymous` is the outermost of those. */
static int find_field(struct text *text, const struct record *record, const char *name, int depth,
                      struct record *anonymous)
{
    g_autoptr(GHashTable) fields = record_fields(text, record);
    int found = record_field(fields, name);
    for (int at = record->open + 1;
         at < record->close && found == NO_TOKEN && depth < DEEPEST_INLINE;
         at = token_after(text, at))
        if (record_from_tag(text, at, anonymous) && anonymous->name == NO_TOKEN &&
            !declaration_after(text, anonymous, &(struct declaration){0}))
            found = find_field(text, anonymous, name, depth + 1, &(struct record){0});
    return found;
}

/* The token of the last name in the dotted path that the text declares, or `otherwise`. */
static int find_path(struct text *text, struct record record, const char *path, int otherwise)
{
    g_auto(GStrv) names = g_strsplit(path ? path : "", ".", 0);
    for (char **name = names; *name; name++) {
        int field = find_field(text, &record, *name, 0, &(struct record){0});
        otherwise = field == NO_TOKEN ? otherwise : field;
        if (!record_of_field(text, field, &record))
            break;
    }
    return otherwise;
}

/* An anonymous member is known by a field in it. */
static const char *first_name_in(const cJSON *member)
{
    const char *name = json_text(member, "name");
    const cJSON *inner;
    cJSON_ArrayForEach(inner, json_get(json_get(member, "nested"), "members"))
        name = name ? name : first_name_in(inner);
    return name;
}

bool record_of_member(struct text *text, const struct record *outer, const cJSON *member, int name,
                      struct record *record)
{
    if (json_has(member, "name"))
        return record_of_field(text, name, record);
    int field = find_field(text, outer, first_name_in(member), 0, record);
    return field != NO_TOKEN && token_parent(text, field) != outer->open;
}

/* The definition in the editor's text, given its line in the compiled one. */
static bool live_record(struct document *document, gint64 line, const char *name,
                        struct record *record)
{
    if (record_on_line(document->built, line, name, record)) {
        int title = record_title(document->built, record);
        bool fits = !name || token_is(document->built, title, name);
        if (fits &&
            record_from_tag(document->live, document_live_token(document, record->tag), record))
            return true;
    }
    return record_named(document->live, name, true, record);
}

bool definition_span(struct document *document, const cJSON *type, gint64 line, const char *field,
                     struct text_range *span)
{
    g_autofree char *name = type_word(type);
    struct record record;
    *span = text_find_word(document->built, line - 1, name);
    bool on_line = span->end > span->start;
    if (on_line && !field && document_move_span(document, span))
        return true;
    if (live_record(document, line, name, &record)) {
        int token = find_path(document->live, record, field, record_anchor(&record));
        *span = token_at(document->live, token)->span;
        return true;
    }
    *span = text_trimmed_line(document->built, line - 1); /* a macro defines it */
    return document_move_span(document, span);
}
