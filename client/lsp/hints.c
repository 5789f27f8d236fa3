/* Inlay hints: a record's size at its opening brace, and offsets and holes after its fields. */
#include <string.h>

#include "client/lsp/feature.h"
#include "client/lsp/records.h"
#include "client/show/describe.h"
#include "client/show/rows.h"
#include "common/each.h"

enum { MOST_LAYOUTS = 16 };

struct inlay_hint {
    guint offset;
    char *label;
};

struct layout_hints {
    struct document *document;
    GArray *hints;
    int edited; /* the first token that is not as compiled; no layout is known from there on */
};

char *member_figures(const cJSON *member, gint64 bit_offset)
{
    GString *figures = g_string_new("offset ?");
    if (bit_offset >= 0)
        g_string_printf(figures, "offset %" G_GINT64_FORMAT, bit_offset / 8);
    if (bit_offset >= 0 && json_flag(member, "bit_field"))
        g_string_append_printf(figures, " bit %d", (int)(bit_offset % 8));
    g_autofree char *size = bits_text(json_int(member, "bit_size"));
    if (json_has(member, "bit_size"))
        g_string_append_printf(figures, ", %s", size);
    return g_string_free(figures, false);
}

static void clear_hint(gpointer hint)
{
    g_free(((struct inlay_hint *)hint)->label);
}

/* Takes `label`. */
static void add_hint(struct layout_hints *layout, int after, char *label)
{
    struct inlay_hint hint = {token_at(layout->document->live, after)->span.end, label};
    if (after != NO_TOKEN && after < layout->edited)
        g_array_append_val(layout->hints, hint);
    else
        g_free(label);
}

/* The ";" or "," that ends the declarator around `token`. */
static int declarator_end(struct text *text, const struct record *record, int token)
{
    while (token != NO_TOKEN && token_parent(text, token) != record->open)
        token = token_parent(text, token);
    while (token != NO_TOKEN && token < record->close - 1 && !token_is(text, token, "; ,"))
        token = token_after(text, token);
    return token;
}

static void add_rows(struct layout_hints *layout, const struct record *record, const cJSON *type,
                     gint64 start);

/* Returns the token after which the member's hint goes, or NO_TOKEN. */
static int add_member(struct layout_hints *layout, const struct record *record, GHashTable *fields,
                      const cJSON *member, gint64 offset)
{
    struct text *text = layout->document->live;
    int name = record_field(fields, json_text(member, "name"));
    const cJSON *body = member_body(member);
    struct record inner;
    bool is_spelled = body && record_of_member(text, record, member, name, &inner);
    struct declaration first;
    if (is_spelled && (!declaration_after(text, &inner, &first) || first.name == name))
        add_rows(layout, &inner, body, offset);
    int end = declarator_end(text, record, name == NO_TOKEN && is_spelled ? inner.close : name);
    add_hint(layout, end, member_figures(member, offset));
    return end;
}

/* A hole is shown after the member that it follows, or else where the last hint was. */
static void add_rows(struct layout_hints *layout, const struct record *record, const cJSON *type,
                     gint64 start)
{
    g_autoptr(GArray) rows = rows_of(type);
    g_autoptr(GHashTable) fields = record_fields(layout->document->live, record);
    int last = record->open;
    EACH(const struct row, row, rows) {
        gint64 offset = row->bit_offset < 0 || start < 0 ? -1 : start + row->bit_offset;
        if (!row->member)
            add_hint(layout, row->tail ? record->close - 1 : last, row_text(row));
        int end = is_kind(row->member, "field")
                      ? add_member(layout, record, fields, row->member, offset)
                      : NO_TOKEN;
        last = MAX(last, end);
    }
}

static int first_edit(struct document *document, const struct record *record)
{
    int twin = document_built_token(document, record->tag), at = record->tag;
    while (at <= record->close && twin != NO_TOKEN &&
           document_built_token(document, at) == twin + (at - record->tag))
        at++;
    return at;
}

static GArray *hints_for(struct document *document, const struct record *record, const cJSON *type)
{
    struct layout_hints layout = {document, ARRAY_OF(struct inlay_hint),
                                  first_edit(document, record)};
    g_array_set_clear_func(layout.hints, clear_hint);
    if (layout.edited > record->close)
        add_hint(&layout, record->open, type_figures(type));
    if (!is_kind(type, "enum"))
        add_rows(&layout, record, type, 0);
    return layout.hints;
}

static void keep_common(GArray *hints, const GArray *others)
{
    for (guint i = hints->len; i-- > 0;) {
        const struct inlay_hint *hint = &g_array_index(hints, struct inlay_hint, i);
        bool agreed = false;
        EACH(const struct inlay_hint, other, others)
            agreed |= other->offset == hint->offset && strcmp(other->label, hint->label) == 0;
        if (!agreed)
            g_array_remove_index(hints, i);
    }
}

/* One definition may have several layouts, as a template has: only what they share is shown. */
static void push_hints(cJSON *result, struct document *document, const struct record *record,
                       struct text_range range)
{
    g_autoptr(GArray) targets = record_targets(document, record), hints = NULL;
    if (!targets->len || targets->len > MOST_LAYOUTS)
        return;
    EACH(const struct cursor_target, target, targets) {
        g_autoptr(GArray) own = hints_for(document, record, target->type);
        if (hints)
            keep_common(hints, own);
        else
            hints = g_steal_pointer(&own);
    }
    for (guint i = 0; hints && i < hints->len; i++) {
        const struct inlay_hint *hint = &g_array_index(hints, struct inlay_hint, i);
        if (hint->offset < range.start || hint->offset > range.end)
            continue;
        cJSON *json = json_push_object(result);
        json_put(json, "position", position_json(document, hint->offset));
        json_put_text(json, "label", hint->label);
        json_put_flag(json, "paddingLeft", true);
    }
}

cJSON *lsp_inlay_hints(const struct question *question)
{
    struct document *document = question->document;
    struct text *text = document->live;
    const cJSON *wanted = json_get(question->params, "range");
    struct text_range range = {document_offset(document, json_get(wanted, "start")),
                               document_offset(document, json_get(wanted, "end"))};
    int first = token_from(text, range.start), end = token_from(text, range.end);
    cJSON *result = cJSON_CreateArray();
    struct record record, outer;
    for (int at = 0; at < end; at++)
        if (record_from_tag(text, at, &record) && record.close >= first &&
            !record_is_inline(text, &record, &outer))
            push_hints(result, document, &record, range);
    return result;
}
