/* The method table, and what happens around every method. */
#include <string.h>

#include "common/command.h"
#include "common/error.h"
#include "daemon/ingest/upgrade.h"
#include "daemon/query/methods.h"

const struct method methods[] = {
    {"add", answer_add, METHOD_WRITES},
    {"remove", answer_remove, METHOD_WRITES},
    {"refresh", answer_refresh, METHOD_WRITES},
    {"modules", answer_modules, METHOD_READS},
    {"status", answer_status, METHOD_READS},
    {"cc.compiled", answer_compiled, METHOD_WRITES},
    {"cc.linked", answer_linked, METHOD_WRITES},
    {"types", answer_types, METHOD_READS},
    {"show", answer_show, METHOD_READS},
    {"where", answer_where, METHOD_READS},
    {"ir-types", answer_ir_types, METHOD_READS},
    {"uses", answer_uses, METHOD_READS},
    {"accesses", answer_accesses, METHOD_READS},
    {"dead-fields", answer_dead_fields, METHOD_READS},
    {"related", answer_related, METHOD_READS},
    {"conflicts", answer_conflicts, METHOD_READS},
    {"snapshot", answer_snapshot, METHOD_READS},
    {"layouts", answer_layouts, METHOD_READS},
    {"diff", answer_diff, METHOD_READS},
    {"sql", answer_sql, METHOD_READS},
    {"link", answer_link, METHOD_BARE},
    {"symbols", answer_symbols, METHOD_READS},
    {"program.set", answer_program_set, METHOD_WRITES},
    {"program.list", answer_program_list, METHOD_READS},
    {"program.remove", answer_program_remove, METHOD_WRITES},
    {"global", answer_global, METHOD_BARE},
    {"verify", answer_verify, METHOD_BARE},
    {"opcodes", answer_opcodes, METHOD_BARE},
    {"graph", answer_graph, METHOD_READS},
    {"report", answer_report, METHOD_READS},
    {"type-names", answer_type_names, METHOD_READS},
    {"editor/lookup", answer_lookup, METHOD_READS},
    {"editor/defined", answer_defined, METHOD_READS},
    {"editor/accesses", answer_line_accesses, METHOD_READS},
    {"editor/owner", answer_owner, METHOD_READS},
    {"editor/counts", answer_counts, METHOD_READS},
    {"editor/search", answer_search, METHOD_READS},
    {"editor/revision", answer_revision, METHOD_READS},
    {0},
};

static const struct method *method_find(const char *name)
{
    for (const struct method *method = methods; method->name; method++)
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
