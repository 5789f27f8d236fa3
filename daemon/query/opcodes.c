#include "common/each.h"
#include "common/error.h"
#include "common/suggest.h"
#include "daemon/inspect/tasks.h"
#include "daemon/ir/opcode.h"
#include "daemon/query/inspect.h"
#include "daemon/query/link.h"
#include "daemon/query/objects.h"
#include "daemon/worker/worker.h"

/* An opcode or a function. */
struct row {
    const char *name, *symbol;
    struct location location;
    guint64 count;
};

static int most_first(gconstpointer left, gconstpointer right)
{
    const struct row *a = left, *b = right;
    int order = a->count != b->count ? COMPARE(b->count, a->count) : text_compare(a->name, b->name);
    order = order ? order : location_compare(&a->location, &b->location);
    return order ? order : text_compare(a->symbol, b->symbol);
}

static cJSON *opcode_json(G_GNUC_UNUSED struct request *request, void *item)
{
    const struct row *row = item;
    cJSON *json = cJSON_CreateObject();
    json_put_text(json, "opcode", row->name);
    json_put_int(json, "count", row->count);
    return json;
}

static cJSON *function_json(G_GNUC_UNUSED struct request *request, void *item)
{
    const struct row *row = item;
    cJSON *json = cJSON_CreateObject();
    json_put_text(json, "function", row->name);
    json_put_int(json, "count", row->count);
    json_put_text(json, "symbol", row->symbol);
    json_put(json, "location", location_json(row->location));
    return json;
}

static cJSON *census_json(struct request *request, GVariant *census, LLVMOpcode wanted)
{
    g_autoptr(GVariant) list = g_variant_get_child_value(census, wanted ? 1 : 0);
    g_autoptr(GArray) rows = ARRAY_OF(struct row);
    gint64 instructions = 0;
    for (gsize i = 0; i < g_variant_n_children(list); i++) {
        struct row row = {.name = opcode_name(wanted ? wanted : i)};
        if (wanted)
            g_variant_get_child(list, i, "(m&sm&sm&sut)", &row.name, &row.symbol,
                                &row.location.file, &row.location.line, &row.count);
        else
            g_variant_get_child(list, i, "t", &row.count);
        instructions += (gint64)row.count;
        if (row.count)
            g_array_append_val(rows, row);
    }
    g_array_sort(rows, most_first);
    cJSON *result = cJSON_CreateObject();
    request_put_array(request, result, wanted ? "functions" : "opcodes", rows,
                      wanted ? function_json : opcode_json);
    json_put_int(result, "instructions", instructions);
    return result;
}

static bool find_opcode(struct request *request, LLVMOpcode *opcode, GError **error)
{
    const char *name = json_text(request->params, "opcode");
    *opcode = name ? opcode_named(name) : 0;
    if (!name || *opcode)
        return true;
    g_autoptr(GPtrArray) near = opcode_suggest(name);
    g_autofree char *guess = suggestion_text(near);
    request->error_data = cJSON_CreateObject();
    json_put_texts(request->error_data, "suggestions", near);
    return fail(error, ERROR_NOT_FOUND, "LLVM has no opcode '%s'%s", name, guess);
}

cJSON *answer_opcodes(struct request *request, GError **error)
{
    LLVMOpcode wanted;
    if (!find_opcode(request, &wanted, error))
        return NULL;
    g_autoptr(linked) program = request_linked(request, error);
    g_autoptr(worker) process = worker_new();
    g_autoptr(GVariant) census =
        program ? worker_call(process, CENSUS_TASK, g_variant_new("(su)", program->path, wanted),
                              WORKER_UNLIMITED, &request->job, error)
                : NULL;
    return census ? census_json(request, census, wanted) : NULL;
}
