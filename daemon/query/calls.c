/* callers, callees, path, targets, dead-code and allocations. */
#include <string.h>

#include "common/error.h"
#include "common/suggest.h"
#include "daemon/analysis/allocations.h"
#include "daemon/analysis/dead_code.h"
#include "daemon/calls/listing.h"
#include "daemon/calls/select.h"
#include "daemon/catalog/select.h"
#include "daemon/query/field.h"
#include "daemon/query/methods.h"
#include "daemon/query/objects.h"

static GArray *select_functions(struct request *request, const char *text, GError **error)
{
    g_autoptr(GArray) found =
        functions_named(request->catalog, text, json_text(request->params, "cwd"));
    if (found->len)
        return g_steal_pointer(&found);
    g_autoptr(GPtrArray) near = functions_near(request->catalog, text);
    g_autofree char *hint = suggestion_text(near);
    bool has_native =
        module_count(request->catalog->db, request->catalog->program, PRECISION_NATIVE);
    request->error_data = cJSON_CreateObject();
    json_put_texts(request->error_data, "suggestions", near);
    fail(error, ERROR_NOT_FOUND, "no function matches '%s'%s", text,
         has_native && !near->len
             ? "; the functions of native modules are not searched, since their calls are not known"
             : hint);
    return NULL;
}

GArray *request_functions(struct request *request, const char *name, GError **error)
{
    return select_functions(request, json_text(request->params, name), error);
}

static cJSON *call_json(G_GNUC_UNUSED struct request *request, void *item)
{
    const struct call *call = item;
    cJSON *json = cJSON_CreateObject();
    json_put_text(json, "caller", call->caller);
    json_put_text(json, "callee", call->callee);
    json_put_text(json, "caller_symbol", call->caller_symbol);
    json_put_text(json, "callee_symbol", call->callee_symbol);
    json_put_text(json, "kind", call_kind_name(call->kind));
    json_put_text(json, "via", call->via);
    json_put(json, "location", location_json(call->location));
    json_put_size(json, "column", call->column ? (gint64)call->column : UNKNOWN);
    json_put_int(json, "depth", call->depth);
    return json;
}

static bool is_optimised(const struct catalog *catalog)
{
    return module_count(catalog->db, catalog->program, PRECISION_INFERRED);
}

static cJSON *noted(struct request *request, cJSON *result)
{
    if (is_optimised(request->catalog))
        result_note(result, "some bitcode is optimised, so a call or an object that was folded "
                            "away is missing; " HOW_TO_BE_EXACT);
    result_note_missing_debug_info(request, result);
    return result;
}

static cJSON *calls_result(struct request *request, const GArray *calls)
{
    cJSON *result = cJSON_CreateObject();
    request_put_array(request, result, "calls", calls, call_json);
    return noted(request, result);
}

static cJSON *answer_tree(struct request *request, enum call_direction direction, GError **error)
{
    g_autoptr(GArray) functions = request_functions(request, "function", error);
    if (!functions)
        return NULL;
    struct call_search search = {direction, json_int(request->params, "depth"),
                                 json_flag(request->params, "direct")};
    g_autoptr(GArray) calls = calls_around(request->catalog, functions, search);
    cJSON *result = calls_result(request, calls);
    guint32 flags = 0;
    EACH(const guint32, function, functions)
        flags |= CALL_NODE(request->catalog->calls, *function)->flags;
    if (direction == TOWARDS_CALLEES && !(flags & (ENTITY_DEFINED | ENTITY_INLINED)))
        result_note(result, "no bitcode in the index defines %s, so what it calls is not known",
                    json_text(request->params, "function"));
    return result;
}

cJSON *answer_callers(struct request *request, GError **error)
{
    return answer_tree(request, TOWARDS_CALLERS, error);
}

cJSON *answer_callees(struct request *request, GError **error)
{
    return answer_tree(request, TOWARDS_CALLEES, error);
}

cJSON *answer_path(struct request *request, GError **error)
{
    g_autoptr(GArray) from = request_functions(request, "from", error);
    g_autoptr(GArray) to = from ? request_functions(request, "to", error) : NULL;
    if (!to)
        return NULL;
    g_autoptr(GArray) chain =
        calls_between(request->catalog, from, to, json_flag(request->params, "direct"));
    return calls_result(request, chain);
}

static cJSON *definition_json(const struct function_at *found, const char *key)
{
    cJSON *json = cJSON_CreateObject();
    json_put_text(json, key, found->function);
    json_put_text(json, "symbol", found->symbol);
    json_put(json, "location", location_json(found->location));
    return json;
}

static cJSON *function_json(G_GNUC_UNUSED struct request *request, void *item)
{
    return definition_json(item, "function");
}

static cJSON *target_json(struct request *request, void *item)
{
    const struct function_at *found = item;
    cJSON *json = definition_json(found, "function");
    json_put(json, "definition",
             location_json(
                 node_location(request->catalog, CALL_NODE(request->catalog->calls, found->node))));
    return json;
}

static cJSON *variable_json(G_GNUC_UNUSED struct request *request, void *item)
{
    return definition_json(item, "name");
}

/* A method may also be written as in C++. */
static GPtrArray *target_types(struct request *request, const char **field, GError **error)
{
    const char *text = json_text(request->params, "type"), *scope = g_strrstr(text, "::");
    if (!scope || strchr(scope, '.') || json_has(request->params, "field"))
        return request_field_types(request, field, error);
    g_autofree char *class = g_strndup(text, scope - text);
    *field = scope + strlen("::");
    return request_select(request, class, error);
}

cJSON *answer_targets(struct request *request, GError **error)
{
    struct catalog *catalog = request->catalog;
    const char *field;
    g_autoptr(GPtrArray) types = target_types(request, &field, error);
    if (types && !field)
        fail(error, ERROR_INVALID_PARAMS, "targets needs a member, as in %s.FIELD",
             json_text(request->params, "type"));
    if (!types || !field)
        return NULL;
    struct targets found = targets_new(catalog);
    bool is_method = false;
    EACH_POINTER(const struct type, type, types)
        is_method |= targets_add_method(catalog, type, field, &found);
    g_autoptr(GPtrArray) owners =
        is_method ? g_ptr_array_new() : request_field_owners(request, types, field, error);
    if (!owners)
        return NULL;
    EACH_POINTER(struct type, type, owners)
        targets_add_field(catalog, type, type_field(catalog, type, field), &found);
    functions_normalize(found.targets);
    functions_normalize(found.sites);
    cJSON *result = cJSON_CreateObject();
    request_put_array(request, result, "targets", found.targets, target_json);
    request_put_second_array(request, result, "sites", "total_sites", found.sites, function_json);
    if (found.is_open)
        result_note(result, "the member is also given pointers whose origin is not known; "
                            "'typelink callees' lists what their signature allows");
    return noted(request, result);
}

/* A root may be a variable too. */
static bool add_root(struct request *request, const char *text, GArray *roots, GError **error)
{
    const struct call_graph *graph = catalog_calls(request->catalog);
    guint32 shared = shared_node(graph, text);
    if (shared != NO_NODE)
        return g_array_append_val(roots, shared);
    g_autoptr(GArray) functions = select_functions(request, text, error);
    EACH_RECORD(const guint32, function, functions ? functions->data : NULL, functions->len)
        EACH_COPY(copy, graph, *function)
            g_array_append_val(roots, copy);
    return functions;
}

cJSON *answer_dead_code(struct request *request, GError **error)
{
    g_autoptr(GArray) roots = ARRAY_OF(guint32);
    const cJSON *root;
    cJSON_ArrayForEach(root, json_get(request->params, "root"))
        if (!add_root(request, root->valuestring, roots, error))
            return NULL;
    g_autoptr(GPtrArray) notes = g_ptr_array_new();
    struct dead_code dead = catalog_dead_code(request->catalog, roots, notes);
    cJSON *result = cJSON_CreateObject();
    request_put_array(request, result, "functions", dead.functions, function_json);
    request_put_second_array(request, result, "globals", "total_globals", dead.globals,
                             variable_json);
    EACH_POINTER(const char, note, notes)
        result_note(result, "%s", note);
    if (is_optimised(request->catalog))
        result_note(result,
                    "some bitcode is optimised, so a function or variable whose every use was "
                    "folded away is listed though the source needs it; " HOW_TO_BE_EXACT);
    result_note_missing_debug_info(request, result);
    return result;
}

static cJSON *allocation_json(G_GNUC_UNUSED struct request *request, void *item)
{
    const struct allocation_site *made = item;
    cJSON *json = cJSON_CreateObject();
    json_put_text(json, "function", made->function);
    json_put(json, "location", location_json(made->location));
    json_put_text(json, "storage", storage_name(made->storage));
    json_put_size(json, "count", made->count);
    json_put_text(json, "allocator", made->allocator);
    json_put_text(json, "variable", made->variable);
    return json;
}

cJSON *answer_allocations(struct request *request, GError **error)
{
    g_autoptr(GPtrArray) types = request_types(request, error);
    if (!types)
        return NULL;
    struct allocators *allocators = catalog_allocators(request->catalog);
    const cJSON *name;
    cJSON_ArrayForEach(name, json_get(request->params, "allocator")) {
        g_autoptr(GArray) functions = select_functions(request, name->valuestring, error);
        if (!functions)
            return NULL;
        allocators_add(allocators, functions);
    }
    g_autoptr(GArray) found = catalog_allocations(allocators, types);
    cJSON *result = cJSON_CreateObject();
    request_put_array(request, result, "allocations", found, allocation_json);
    return noted(request, result);
}
