#include "client/lsp/document.h"

#include <string.h>

static struct text *read_saved(const char *path)
{
    return path ? text_read(path) : text_new("", 0);
}

struct document *document_new(const char *uri, const char *path, const char *content)
{
    struct document *made = g_rc_box_new0(struct document);
    made->uri = g_strdup(uri);
    made->path = g_strdup(path);
    made->built = read_saved(path);
    made->live = content ? text_new(content, strlen(content)) : made->built;
    return made;
}

struct document *document_ref(struct document *document)
{
    return g_rc_box_acquire(document);
}

static void clear(gpointer box)
{
    struct document *document = box;
    if (document->live != document->built)
        text_free(document->live);
    text_free(document->built);
    g_clear_pointer(&document->alignment, alignment_free);
    g_free(document->uri);
    g_free(document->path);
    g_free(document->revision);
}

void document_unref(struct document *document)
{
    g_rc_box_release_full(document, clear);
}

void document_change(struct document *document, const cJSON *change)
{
    const cJSON *range = json_get(change, "range");
    struct text_range span = {0, document->live->bytes->len};
    if (!json_text(change, "text"))
        return;
    if (cJSON_IsObject(range)) {
        guint a = document_offset(document, json_get(range, "start"));
        guint b = document_offset(document, json_get(range, "end"));
        span = (struct text_range){MIN(a, b), MAX(a, b)};
    }
    text_replace(document->live, span, json_text(change, "text"));
    g_clear_pointer(&document->alignment, alignment_free);
}

void document_attach(struct document *document, struct index *index)
{
    bool compared = document->revision && index == document->index && index &&
                    document->changes == index->watch.changes;
    document->index = index;
    if (!index || !document->path || document->live == document->built || compared)
        return;
    const char *revision =
        json_text(index_ask(index, "editor/revision", document_params(document)), "revision");
    if (!revision)
        return;
    document->changes = index->watch.changes;
    if (g_strcmp0(revision, document->revision) == 0)
        return;
    g_free(document->revision);
    document->revision = g_strdup(revision);
    text_free(document->built);
    document->built = read_saved(document->path);
    g_clear_pointer(&document->alignment, alignment_free);
}

cJSON *document_params(const struct document *document)
{
    g_autofree char *file = document->path ? g_utf8_make_valid(document->path, -1) : NULL;
    cJSON *params = cJSON_CreateObject();
    json_put_text(params, "file", file);
    return params;
}

static int twin_of(struct document *document, struct text *text, int token)
{
    if (token < 0 || token >= token_count(text))
        return NO_TOKEN;
    if (document->live == document->built)
        return token;
    if (!document->alignment)
        document->alignment = align_texts(document->built, document->live);
    return text == document->live ? document->alignment->new_to_old[token]
                                  : document->alignment->old_to_new[token];
}

int document_built_token(struct document *document, int live)
{
    return twin_of(document, document->live, live);
}

int document_live_token(struct document *document, int built)
{
    return twin_of(document, document->built, built);
}

bool document_move_span(struct document *document, struct text_range *span)
{
    if (document->live == document->built)
        return true;
    int first = token_from(document->built, span->start), last = first;
    while (last + 1 < token_count(document->built) &&
           token_at(document->built, last + 1)->span.end <= span->end)
        last++;
    first = document_live_token(document, first);
    last = MAX(first, document_live_token(document, last));
    *span = (struct text_range){token_at(document->live, first)->span.start,
                                token_at(document->live, last)->span.end};
    return first != NO_TOKEN;
}

guint document_offset(const struct document *document, const cJSON *position)
{
    return text_offset(document->live, (struct position){json_int(position, "line"),
                                                         json_int(position, "character")});
}

cJSON *position_json(const struct document *document, guint offset)
{
    struct position position = text_position(document->live, offset);
    cJSON *json = cJSON_CreateObject();
    json_put_int(json, "line", position.line);
    json_put_int(json, "character", position.character);
    return json;
}

cJSON *range_json(const struct document *document, struct text_range span)
{
    cJSON *json = cJSON_CreateObject();
    json_put(json, "start", position_json(document, span.start));
    json_put(json, "end", position_json(document, span.end));
    return json;
}

cJSON *put_place(cJSON *object, const struct document *document, struct text_range span)
{
    json_put_text(object, "uri", document->uri);
    json_put(object, "range", range_json(document, span));
    return object;
}
