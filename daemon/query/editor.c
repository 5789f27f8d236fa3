/* The methods that only the language server calls. docs/editors.md describes them. */
#include "daemon/analysis/lookup.h"
#include "daemon/analysis/search.h"
#include "daemon/analysis/source_file.h"
#include "daemon/query/methods.h"
#include "daemon/query/objects.h"

static unsigned count_param(const struct request *request, const char *name)
{
    return MIN(json_int(request->params, name), G_MAXINT);
}

static cJSON *named_type_json(G_GNUC_UNUSED struct request *request, void *item)
{
    const struct named_type *named = item;
    cJSON *json = cJSON_CreateObject();
    json_put_text(json, "id", id_text(named->type->row.id).digits);
    json_put_text(json, "name", named->name);
    return json;
}

cJSON *answer_lookup(struct request *request, G_GNUC_UNUSED GError **error)
{
    const cJSON *params = request->params;
    struct written_name written = {json_text(params, "name"), json_text(params, "scope"),
                                   json_text(params, "file"), json_flag(params, "tagged")};
    struct name_meaning meaning = catalog_look_up(request->catalog, &written);
    cJSON *result = cJSON_CreateObject();
    request_put_array(request, result, "types", meaning.types, named_type_json);
    json_put_texts(result, "scopes", meaning.scopes);
    json_put_flag(result, "nearby", meaning.nearby);
    return result;
}

cJSON *answer_defined(struct request *request, G_GNUC_UNUSED GError **error)
{
    bool on_line;
    g_autoptr(GPtrArray) types = catalog_defined_in(
        request->catalog, json_text(request->params, "file"), count_param(request, "line"),
        json_text(request->params, "name"), &on_line);
    cJSON *result = cJSON_CreateObject(), *ids = json_put_array(result, "types");
    EACH_POINTER(const struct type, type, types)
        cJSON_AddItemToArray(ids, json_string(id_text(type->row.id).digits));
    json_put_flag(result, "on_line", on_line);
    return result;
}

static cJSON *line_access_json(G_GNUC_UNUSED struct request *request, void *item)
{
    const struct access *access = item;
    cJSON *json = cJSON_CreateObject();
    json_put_text(json, "type", id_text(access->type->row.id).digits);
    json_put_text(json, "field", access->field);
    json_put_text(json, "access", access_kind_name(access->kind));
    json_put_flag(json, "ambiguous", access->ambiguous);
    json_put(json, "location", location_json(access->location));
    json_put_int(json, "column", access->column);
    return json;
}

cJSON *answer_line_accesses(struct request *request, G_GNUC_UNUSED GError **error)
{
    g_autoptr(GArray) accesses = file_accesses(
        request->catalog, json_text(request->params, "file"), count_param(request, "first"),
        count_param(request, "last"), json_text(request->params, "name"));
    cJSON *result = cJSON_CreateObject();
    request_put_array(request, result, "accesses", accesses, line_access_json);
    return result;
}

cJSON *answer_owner(struct request *request, G_GNUC_UNUSED GError **error)
{
    g_autoptr(GArray) owners =
        catalog_field_owners(request->catalog, json_text(request->params, "name"), 1);
    cJSON *result = cJSON_CreateObject();
    EACH(const struct field_owner, owner, owners) {
        json_put_text(result, "type", id_text(owner->type->row.id).digits);
        json_put_text(result, "field", owner->path);
    }
    return result;
}

static void put_function_count(cJSON *result, const char *key, const GArray *accesses, int kind)
{
    g_autoptr(GHashTable) functions = id_table_new(NULL);
    EACH(const struct access, access, accesses)
        if (kind < 0 ? access->whole : (int)access->kind == kind)
            g_hash_table_add(functions, ID_KEY(access->user));
    json_put_int(result, key, g_hash_table_size(functions));
}

cJSON *answer_counts(struct request *request, GError **error)
{
    g_autoptr(GPtrArray) types = request_types(request, error);
    if (!types)
        return NULL;
    struct accesses accesses =
        catalog_accesses(request->catalog, types->pdata[0], json_text(request->params, "field"));
    cJSON *result = cJSON_CreateObject();
    for (int kind = ACCESS_READ; kind <= ACCESS_ADDRESS; kind++)
        put_function_count(result, access_kind_name(kind), accesses.list, kind);
    put_function_count(result, "whole", accesses.list, -1);
    json_put_text(result, "precision", precision_name(accesses.precision));
    return result;
}

cJSON *answer_search(struct request *request, G_GNUC_UNUSED GError **error)
{
    const char *query = json_text(request->params, "query");
    g_autoptr(GArray) matches =
        catalog_search(request->catalog, query ? query : "", count_param(request, "limit"));
    cJSON *result = cJSON_CreateObject(), *types = json_put_array(result, "types");
    EACH(const struct search_match, match, matches) {
        cJSON *json = json_push_object(types);
        json_put_text(json, "name", match->type->row.name);
        json_put_text(json, "matched", match->name);
        json_put_text(json, "kind", type_kind_name(match->type->row.kind));
        json_put(json, "location", location_json(type_location(match->type)));
    }
    return result;
}

cJSON *answer_revision(struct request *request, G_GNUC_UNUSED GError **error)
{
    hash_id revision = file_revision(request->catalog, json_text(request->params, "file"));
    cJSON *result = cJSON_CreateObject();
    json_put_text(result, "revision", id_text(revision).digits);
    return result;
}
