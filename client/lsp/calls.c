/* The call hierarchy, and the implementations of a function pointer or a virtual method. */
#include <string.h>

#include "client/lsp/feature.h"
#include "common/each.h"
#include "model/name.h"

enum { SYMBOL_FUNCTION = 12 };

cJSON *name_place(struct workspace *workspace, struct index *index, const char *name,
                  const cJSON *location)
{
    if (!json_text(location, "file"))
        return NULL;
    g_autoptr(document) file = workspace_file(workspace, index, json_text(location, "file"));
    g_autofree char *last = name_last_part(name);
    gint64 line = json_int(location, "line") - 1;
    struct text_range span = text_find_word(file->built, line, last);
    if (span.start == span.end)
        span = text_trimmed_line(file->built, line);
    return document_move_span(file, &span) ? put_place(cJSON_CreateObject(), file, span) : NULL;
}

/* `via` may be NULL. */
static cJSON *function_item(struct workspace *workspace, struct index *index, const cJSON *function,
                            const char *via)
{
    cJSON *item =
        name_place(workspace, index, json_text(function, "name"), json_get(function, "location"));
    if (!item)
        return NULL;
    g_autofree char *detail = via ? g_strconcat("through ", via, NULL) : NULL;
    json_put_text(item, "name", json_text(function, "name"));
    json_put_int(item, "kind", SYMBOL_FUNCTION);
    if (detail)
        json_put_text(item, "detail", detail);
    json_put(item, "selectionRange", cJSON_Duplicate(json_get(item, "range"), true));
    json_put_text(json_put_object(item, "data"), "function", json_text(function, "function"));
    json_put_text(json_get(item, "data"), "index", index->session->index);
    return item;
}

static const cJSON *functions_at_word(const struct question *question, const char *method)
{
    struct document *file = question->document;
    g_autofree char *word = token_text(file->live, question->word);
    int built = document_built_token(file, question->word);
    cJSON *params = document_params(file);
    json_put_text(params, "name", word);
    if (built != NO_TOKEN)
        json_put_int(params, "line",
                     text_line_of(file->built, token_at(file->built, built)->span.start) + 1);
    return json_get(index_ask(file->index, method, params), "functions");
}

cJSON *lsp_call_hierarchy(const struct question *question)
{
    g_autoptr(cJSON) items = cJSON_CreateArray();
    const cJSON *function, *functions = functions_at_word(question, "editor/functions");
    cJSON_ArrayForEach(function, functions)
        cJSON_AddItemToArray(
            items, function_item(question->workspace, question->document->index, function, NULL));
    return items->child ? g_steal_pointer(&items) : NULL;
}

/* The word at the call's column. */
static cJSON *call_range(struct workspace *workspace, struct index *index, const cJSON *call)
{
    const cJSON *location = json_get(call, "location");
    if (!json_text(location, "file"))
        return NULL;
    g_autoptr(document) file = workspace_file(workspace, index, json_text(location, "file"));
    struct text_range line = text_line(file->built, json_int(location, "line") - 1);
    int word =
        word_at(file->built, MIN(line.start + MAX(json_int(call, "column") - 1, 0), line.end));
    struct text_range span = word == NO_TOKEN
                                 ? text_trimmed_line(file->built, json_int(location, "line") - 1)
                                 : token_at(file->built, word)->span;
    return document_move_span(file, &span) ? range_json(file, span) : NULL;
}

static cJSON *answer_calls(const struct question *question, bool incoming)
{
    const cJSON *data = json_get(json_get(question->params, "item"), "data"), *function, *call;
    struct index *index = workspace_index_at(question->workspace, json_text(data, "index"));
    if (!index || !json_text(data, "function"))
        return NULL;
    cJSON *params = cJSON_CreateObject(), *entries = cJSON_CreateArray();
    json_put_text(params, "function", json_text(data, "function"));
    json_put_flag(params, "incoming", incoming);
    const cJSON *functions = json_get(index_ask(index, "editor/calls", params), "functions");
    cJSON_ArrayForEach(function, functions) {
        const cJSON *calls = json_get(function, "calls");
        cJSON *item = function_item(question->workspace, index, function,
                                    json_text(cJSON_GetArrayItem(calls, 0), "via"));
        if (!item)
            continue;
        cJSON *entry = json_push_object(entries), *ranges = json_put_array(entry, "fromRanges");
        json_put(entry, incoming ? "from" : "to", item);
        cJSON_ArrayForEach(call, calls)
            cJSON_AddItemToArray(ranges, call_range(question->workspace, index, call));
    }
    return entries;
}

cJSON *lsp_incoming_calls(const struct question *question)
{
    return answer_calls(question, true);
}

cJSON *lsp_outgoing_calls(const struct question *question)
{
    return answer_calls(question, false);
}

static void push_places(const struct question *question, const cJSON *functions,
                        const char *name_key, const char *place_key, cJSON *places)
{
    const cJSON *function, *known;
    cJSON_ArrayForEach(function, functions) {
        g_autoptr(cJSON) place =
            name_place(question->workspace, question->document->index,
                       json_text(function, name_key), json_get(function, place_key));
        bool is_new = place;
        cJSON_ArrayForEach(known, places)
            is_new = is_new && !cJSON_Compare(known, place, true);
        if (is_new)
            cJSON_AddItemToArray(places, g_steal_pointer(&place));
    }
}

cJSON *lsp_implementation(const struct question *question)
{
    g_autoptr(cJSON) places = cJSON_CreateArray();
    EACH(const struct cursor_target, target, question->meaning.targets) {
        if (!target->member)
            continue;
        g_autofree char *member = g_strconcat(target_id(target), ".", target->field, NULL);
        push_places(
            question,
            json_get(index_ask_about(question->document->index, "targets", member), "targets"),
            "function", "definition", places);
    }
    if (!places->child)
        push_places(question, functions_at_word(question, "editor/overriders"), "name", "location",
                    places);
    return places->child ? g_steal_pointer(&places) : NULL;
}
