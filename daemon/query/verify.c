#include <errno.h>
#include <string.h>

#include "common/each.h"
#include "common/error.h"
#include "common/task/call.h"
#include "daemon/ingest/gather.h"
#include "daemon/query/methods.h"
#include "model/name.h"
#include "model/tasks.h"

static void put_problem(cJSON *list, const char *path, const struct problem *problem)
{
    g_autofree char *function = problem->symbol ? demangle(problem->symbol, false) : NULL,
                    *valid = path ? g_utf8_make_valid(path, -1) : NULL;
    cJSON *json = cJSON_CreateObject();
    json_put_text(json, "path", valid);
    json_put_text(json, "function", function);
    json_put_text(json, "symbol", problem->symbol);
    json_put_text(json, "file", problem->line && !problem->source ? valid : problem->source);
    json_put_size(json, "line", problem->line ? (gint64)problem->line : UNKNOWN);
    json_put_size(json, "column", problem->column ? (gint64)problem->column : UNKNOWN);
    json_put_text(json, "message", problem->message);
    json_put_text(json, "hint", problem->hint);
    json_put_text(json, "excerpt", problem->excerpt);
    cJSON_AddItemToArray(list, json);
}

/* Messages elsewhere read "cause; remedy". */
static void put_refusal(cJSON *list, const char *path, const char *refusal)
{
    g_auto(GStrv) parts = g_strsplit(refusal, "; ", 2);
    struct problem problem = {.message = parts[0], .hint = parts[0] ? parts[1] : NULL};
    if (!problem.hint && strstr(refusal, g_strerror(ENOENT)))
        problem.hint = "check the path, or build the file";
    else if (!problem.hint && strstr(refusal, g_strerror(EACCES)))
        problem.hint = "make the file readable";
    put_problem(list, path, &problem);
}

/* `shown` is the path to report; NULL stands for the linked program. A file on which the worker
 * fails has a problem, but a worker that cannot run is an error. */
static bool verify_file(struct request *request, struct worker *worker, const char *path,
                        const char *shown, cJSON *list, GError **error)
{
    g_autoptr(GError) failure = NULL;
    struct verify_reply reply;
    g_autoptr(message) result =
        worker_call(worker, &verify_task, &(struct verify_request){path, !shown}, &reply,
                    shown ? WORKER_TIME_LIMITED : WORKER_UNLIMITED, &request->job, &failure);
    if (!result && error_code(failure) != ERROR_INPUT && error_code(failure) != ERROR_LIMIT) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    if (!result)
        put_refusal(list, shown, failure->message);
    else
        EACH(const struct problem, problem, reply.problems)
            put_problem(list, shown, problem);
    return true;
}

static bool verify_paths(struct request *request, struct worker *worker, cJSON *result,
                         GError **error)
{
    g_autoptr(GPtrArray) paths = request_paths(request, "paths", error);
    if (!paths)
        return false;
    g_autoptr(ingest_report) report = ingest_report_new();
    g_autoptr(GPtrArray) inputs =
        inputs_expand(paths, store_folder(request->services->store), report);
    cJSON *list = json_put_array(result, "problems");
    EACH(const struct notice, notice, report->refused)
        put_refusal(list, notice->path, notice->message);
    EACH(const struct notice, notice, report->warnings)
        result_note(result, "%s: %s", notice->path, notice->message);
    for (guint i = 0; i < inputs->len; i++) {
        const struct input *input = inputs->pdata[i];
        if (!verify_file(request, worker, input->path, input->path, list, error))
            return false;
        job_progress(&request->job, "verifying", i + 1, inputs->len);
    }
    json_put_int(result, "modules", inputs->len);
    return true;
}

static bool verify_program(struct request *request, struct worker *worker, cJSON *result,
                           GError **error)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(linked) program = linker_acquire(
        request->services->linker, &(struct link_wish){.program = request_program(request)},
        &request->job, NULL, &failure);
    if (!program && error_code(failure) != ERROR_LINK) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    cJSON *list = json_put_array(result, "problems");
    json_put_int(result, "modules", program ? program->plan->modules->len : 0);
    if (program)
        return verify_file(request, worker, program->path, NULL, list, error);
    put_problem(list, NULL,
                &(struct problem){.message = failure->message,
                                  .hint = "the program must link before it can be verified; give "
                                          "paths to verify single files"});
    return true;
}

cJSON *answer_verify(struct request *request, GError **error)
{
    g_autoptr(worker) process = worker_new();
    g_autoptr(cJSON) result = cJSON_CreateObject();
    bool done = json_has(request->params, "paths")
                    ? verify_paths(request, process, result, error)
                    : verify_program(request, process, result, error);
    return done ? g_steal_pointer(&result) : NULL;
}
