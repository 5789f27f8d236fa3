/* sql. */
#include "daemon/query/methods.h"

#include "common/error.h"
#include "common/limits.h"
#include "daemon/analysis/tables.h"
#include "store/console/console.h"

enum { ANSWER_MB = 128 };

struct answer {
    const struct job *job;
    GString *rows;
};

static bool continues(void *owner, GError **error)
{
    return job_continues(((struct answer *)owner)->job, error);
}

static char *hexadecimal(const struct sql_value *value)
{
    GString *digits = g_string_sized_new(2 * value->size);
    for (size_t i = 0; i < value->size; i++)
        g_string_append_printf(digits, "%02X", (guchar)value->bytes[i]);
    return g_string_free(digits, false);
}

static cJSON *value_json(const struct sql_value *value)
{
    if (value->kind == VALUE_NULL)
        return cJSON_CreateNull();
    if (value->kind == VALUE_INTEGER)
        return json_integer(value->integer);
    if (value->kind == VALUE_REAL)
        return cJSON_CreateNumber(value->real);
    g_autofree char *text = value->kind == VALUE_TEXT
                                ? g_utf8_make_valid(value->bytes, (gssize)value->size)
                                : hexadecimal(value);
    return json_string(text);
}

static bool take_row(void *owner, const struct sql_value *values, int count, GError **error)
{
    GString *rows = ((struct answer *)owner)->rows;
    g_string_append(rows, rows->len > 1 ? ",[" : "[");
    for (int i = 0; i < count; i++) {
        g_autoptr(cJSON) json = value_json(&values[i]);
        g_string_append(rows, i ? "," : "");
        json_append(rows, json);
        if (rows->len > ANSWER_MB * MEGABYTE)
            return fail(error, ERROR_LIMIT,
                        "the answer is larger than %d MB; narrow it with WHERE or LIMIT",
                        ANSWER_MB);
    }
    g_string_append_c(rows, ']');
    return true;
}

cJSON *answer_sql(struct request *request, GError **error)
{
    g_autoptr(GString) rows = g_string_new("[");
    struct console_client client = {continues, take_row, &(struct answer){&request->job, rows}};
    g_autoptr(GPtrArray) columns = console_query(json_text(request->params, "query"),
                                                 catalog_tables(request->catalog), &client, error);
    if (!columns)
        return NULL;
    cJSON *result = cJSON_CreateObject();
    json_put_texts(result, "columns", columns);
    g_string_append_c(rows, ']');
    json_put(result, "rows", json_verbatim(g_steal_pointer(&rows)));
    return result;
}
