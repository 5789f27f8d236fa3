/* global. */
#include "daemon/query/methods.h"

#include "common/error.h"
#include "common/suggest.h"
#include "daemon/analysis/global_values.h"
#include "daemon/query/objects.h"

static cJSON *global_json(G_GNUC_UNUSED struct request *request, void *item)
{
    static const char *const inits[] = {"static", "dynamic", "folded"};
    const struct global *global = item;
    cJSON *json = cJSON_CreateObject();
    json_put_text(json, "name", global->name);
    json_put_text(json, "symbol", global->symbol);
    json_put_text(json, "type", global->type);
    json_put(json, "location", location_json(global->location));
    json_put_text(json, "module", global->module);
    json_put_flag(json, "constant", global->constant);
    json_put_flag(json, "file_local", global->file_local);
    json_put_text(json, "init", inits[global->init]);
    json_put_text(json, "initializer", global->initializer);
    json_put(json, "value", json_verbatim(g_string_new(global->value ? global->value : "null")));
    json_put(json, "enumerators",
             json_verbatim(g_string_new(global->enumerators ? global->enumerators : "{}")));
    json_put_text(json, "blocked_by", global->blocker);
    return json;
}

static void explain_miss(struct request *request, struct catalog *catalog, const char *name,
                         GError **error)
{
    struct global_miss miss = catalog_global_miss(catalog, name);
    g_autoptr(GPtrArray) near = miss.near;
    g_autofree char *guess = suggestion_text(near);
    request->error_data = cJSON_CreateObject();
    json_put_texts(request->error_data, "suggestions", near);
    const char *cause = "compilers drop unused statics and constants, and the optimiser drops more";
    if (!catalog_modules(catalog)->len)
        cause = "there are no modules yet: see 'typelink add --help'";
    else if (miss.native)
        cause = "a native module defines it, and only bitcode tells values: see 'typelink symbols'";
    else if (miss.declared)
        cause = "it is only declared: add the module that defines it";
    else if (miss.function)
        cause = "that is a function";
    fail(error, ERROR_NOT_FOUND, "no global matches '%s' (%s)%s", name, cause, guess);
}

static cJSON *list_globals(struct request *request, GError **error)
{
    const char *name = json_text(request->params, "name");
    g_autoptr(catalog) view =
        catalog_open(request->services->store, request_program(request), error);
    struct global_question question = {name, json_flag(request->params, "fold"),
                                       json_flag(request->params, "runs")};
    struct globals globals;
    if (!view || !globals_read(view, question, &request->job, &globals, error) ||
        !catalog_check(view, error))
        return NULL;
    if (!globals.found->len) {
        explain_miss(request, view, name, error);
        return NULL;
    }
    cJSON *result = cJSON_CreateObject();
    request_put_array(request, result, "globals", globals.found, global_json);
    EACH_POINTER(const char, note, globals.notes)
        result_note(result, "%s", note);
    return result;
}

/* It opens the catalog itself, since the pin must come first. */
cJSON *answer_global(struct request *request, GError **error)
{
    store_pin(request->services->store);
    cJSON *result = list_globals(request, error);
    store_unpin(request->services->store);
    return result;
}
