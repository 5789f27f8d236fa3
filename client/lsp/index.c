#include "client/lsp/index.h"

#include "common/error.h"

struct index *index_open(const char *folder, const char *program, struct session_waiter waiter)
{
    struct index *index = g_new0(struct index, 1);
    index->session = session_new(folder, false);
    index->watch = (struct watch){index->session->index, program, .socket = -1};
    index->waiter = waiter;
    index->answers =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)cJSON_Delete);
    index->instances = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref);
    index->strings = g_string_chunk_new(1 << 12);
    session_connect(index->session, NULL); /* a failure shows with the first question */
    return index;
}

void index_close(struct index *index)
{
    watch_clear(&index->watch);
    session_free(index->session);
    g_hash_table_unref(index->answers);
    g_hash_table_unref(index->instances);
    g_string_chunk_free(index->strings);
    g_clear_error(&index->trouble);
    g_free(index);
}

/* A greeting has a time limit of its own, so the editor cannot cancel that. */
static cJSON *call_once(struct index *index, const char *method, const cJSON *params,
                        GError **error)
{
    if (!session_connect(index->session, error))
        return NULL;
    index->session->waiter = index->waiter;
    cJSON *result = session_call(index->session, method, params, error);
    index->session->waiter = (struct session_waiter){0};
    return result;
}

static cJSON *call(struct index *index, const char *method, const cJSON *params)
{
    g_autoptr(GError) error = NULL;
    bool was_connected = index->session->socket >= 0;
    cJSON *result = call_once(index, method, params, &error);
    if (!result && was_connected && index->session->loss != LOSS_ABANDONED &&
        (error_code(error) == ERROR_DAEMON || error_code(error) == ERROR_CANCELLED)) {
        g_clear_error(&error);
        result = call_once(index, method, params, &error);
    }
    if (!result && error_code(error) != ERROR_NOT_FOUND)
        index->trouble = g_steal_pointer(&error);
    return result;
}

const cJSON *index_ask(struct index *index, const char *method, cJSON *params)
{
    g_autoptr(GString) question = g_string_new(method);
    json_append(question, params);
    gpointer answer = NULL;
    if (!g_hash_table_lookup_extended(index->answers, question->str, NULL, &answer) &&
        !index->trouble && g_utf8_validate(question->str, -1, NULL)) {
        if (index->watch.program)
            json_put_text(params, "program", index->watch.program);
        answer = call(index, method, params);
        g_hash_table_insert(index->answers, g_string_chunk_insert(index->strings, question->str),
                            answer);
    }
    cJSON_Delete(params);
    return answer;
}

const cJSON *index_ask_about(struct index *index, const char *method, const char *type)
{
    cJSON *params = cJSON_CreateObject();
    json_put_text(params, "type", type);
    return index_ask(index, method, params);
}

const cJSON *index_type(struct index *index, const char *id)
{
    return id ? cJSON_GetArrayItem(json_get(index_ask_about(index, "show", id), "types"), 0) : NULL;
}

void index_forget(struct index *index)
{
    g_hash_table_remove_all(index->answers);
    g_hash_table_remove_all(index->instances);
    g_string_chunk_clear(index->strings);
    g_clear_error(&index->trouble);
}
