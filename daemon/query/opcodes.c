#include "common/each.h"
#include "common/error.h"
#include "common/suggest.h"
#include "common/task/call.h"
#include "daemon/query/methods.h"
#include "daemon/query/objects.h"
#include "model/tasks.h"

static int most_first(gconstpointer left, gconstpointer right)
{
    const struct tally *a = left, *b = right;
    int order = a->count != b->count ? COMPARE(b->count, a->count) : text_compare(a->name, b->name);
    order = order ? order : location_compare(&a->location, &b->location);
    return order ? order : text_compare(a->symbol, b->symbol);
}

static cJSON *opcode_json(G_GNUC_UNUSED struct request *request, void *item)
{
    const struct tally *row = item;
    cJSON *json = cJSON_CreateObject();
    json_put_text(json, "opcode", row->name);
    json_put_int(json, "count", row->count);
    return json;
}

static cJSON *function_json(G_GNUC_UNUSED struct request *request, void *item)
{
    const struct tally *row = item;
    cJSON *json = cJSON_CreateObject();
    json_put_text(json, "function", row->name);
    json_put_int(json, "count", row->count);
    json_put_text(json, "symbol", row->symbol);
    json_put(json, "location", location_json(row->location));
    return json;
}

static cJSON *census_json(struct request *request, GArray *tallies, bool by_function)
{
    gint64 instructions = 0;
    EACH(const struct tally, tally, tallies)
        instructions += (gint64)tally->count;
    g_array_sort(tallies, most_first);
    cJSON *result = cJSON_CreateObject();
    request_put_array(request, result, by_function ? "functions" : "opcodes", tallies,
                      by_function ? function_json : opcode_json);
    json_put_int(result, "instructions", instructions);
    return result;
}

/* Before the link, so that nobody waits for it in vain. */
static bool check_opcode(struct request *request, struct worker *worker, const char *opcode,
                         GError **error)
{
    struct text_list reply;
    g_autoptr(message) owner = worker_call(worker, &opcode_list_task, &(struct text_list){0},
                                           &reply, WORKER_TIME_LIMITED, &request->job, error);
    if (!owner)
        return false;
    g_autoptr(GPtrArray) known = text_item_strings(reply.texts);
    if (g_ptr_array_find_with_equal_func(known, opcode, g_str_equal, NULL))
        return true;
    const char *given = json_text(request->params, "opcode");
    g_autoptr(GPtrArray) near = suggest(given, known);
    g_autofree char *guess = suggestion_text(near);
    request->error_data = cJSON_CreateObject();
    json_put_texts(request->error_data, "suggestions", near);
    return fail(error, ERROR_NOT_FOUND, "LLVM has no opcode '%s'%s", given, guess);
}

cJSON *answer_opcodes(struct request *request, GError **error)
{
    const char *given = json_text(request->params, "opcode");
    g_autofree char *opcode = given ? g_ascii_strdown(given, -1) : NULL;
    g_autoptr(worker) process = worker_new();
    if (opcode && !check_opcode(request, process, opcode, error))
        return NULL;
    g_autoptr(linked) program = request_linked(request, error);
    if (!program)
        return NULL;
    struct census_reply reply;
    g_autoptr(message) owner =
        worker_call(process, &census_task, &(struct census_request){program->path, opcode}, &reply,
                    WORKER_UNLIMITED, &request->job, error);
    return owner ? census_json(request, reply.tallies, opcode != NULL) : NULL;
}
