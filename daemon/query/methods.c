/* The method table, and what happens around every method. */
#include <string.h>

#include "common/command.h"
#include "common/error.h"
#include "daemon/ingest/upgrade.h"
#include "daemon/query/request.h"

extern const struct method index_methods[], launcher_methods[], type_methods[], ir_type_methods[],
    usage_methods[], guard_methods[], link_methods[], inspect_methods[], view_methods[],
    editor_methods[];

static const struct method *const families[] = {
    index_methods, launcher_methods, type_methods,    ir_type_methods, usage_methods,
    guard_methods, link_methods,     inspect_methods, view_methods,    editor_methods,
};

static const struct method *method_find(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(families); i++)
        for (const struct method *method = families[i]; method->name; method++)
            if (strcmp(method->name, name) == 0)
                return method;
    return NULL;
}

static cJSON *answer_reading(struct request *request, const struct method *method, GError **error)
{
    g_autoptr(catalog) view =
        catalog_open(request->services->store, request_program(request), error);
    if (!view)
        return NULL;
    request->catalog = view;
    g_autoptr(GError) refusal = NULL;
    g_autoptr(cJSON) result = method->answer(request, &refusal);
    request->catalog = NULL;
    /* What a method made of a failed or interrupted read is no answer. */
    if (!catalog_check(view, error) || !job_continues(&request->job, error))
        return NULL;
    if (!result)
        g_propagate_error(error, g_steal_pointer(&refusal));
    return g_steal_pointer(&result);
}

static cJSON *answer_writing(struct request *request, const struct method *method, GError **error)
{
    linker_ingest_begin(request->services->linker);
    cJSON *result = method->answer(request, error);
    linker_ingest_end(request->services->linker, request->changed);
    return result;
}

static cJSON *answer(struct request *request, const struct method *method, GError **error)
{
    switch (method->kind) {
    case METHOD_READS:
        return answer_reading(request, method, error);
    case METHOD_WRITES:
        return answer_writing(request, method, error);
    default:
        return method->answer(request, error);
    }
}

cJSON *request_answer(struct request *request, const char *name, GError **error)
{
    const struct method *method = method_find(name);
    if (!method) {
        fail(error, ERROR_NO_METHOD, "there is no method '%s'", name);
        return NULL;
    }
    if (!command_check_params(command_find(name), request->params, error))
        return NULL;
    struct upgrade *upgrade = request->services->upgrade;
    bool upgrades = store_needs_upgrade(request->services->store);
    if (upgrade && !upgrade_await(upgrade, &request->job, error))
        return NULL;
    cJSON *result = answer(request, method, error);
    if (result && (upgrades || strcmp(name, "status") == 0))
        result_note_outdated(request, result);
    return result;
}
