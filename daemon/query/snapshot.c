/* snapshot, layouts and diff. */
#include "daemon/query/methods.h"

#include <string.h>

#include "common/each.h"
#include "common/error.h"
#include "daemon/analysis/outline.h"
#include "model/snapshot/diff.h"

/* New, with the catalog's strings. Unnamed records are part of their owners' outlines. */
static struct snapshot *take_snapshot(struct request *request, GError **error)
{
    struct catalog *catalog = request->catalog;
    g_autoptr(snapshot) taken = snapshot_new();
    EACH_POINTER(struct type, type, catalog_types(catalog)) {
        if (!job_continues(&request->job, error))
            return NULL;
        if (!type_is_defined(type) || (!type->row.name && type->row.kind != TYPE_ENUM))
            continue;
        struct outline *outline = type_outline(catalog, type);
        outline->file = type_location(type).file;
        outline->line = type_location(type).line;
        outline->modules = type_modules(catalog, type)->len;
        outline->typedefs = type_typedefs(catalog, type);
        g_ptr_array_add(taken->types, outline);
    }
    snapshot_normalize(taken);
    return catalog_check(catalog, error) ? g_steal_pointer(&taken) : NULL;
}

cJSON *answer_snapshot(struct request *request, GError **error)
{
    g_autofree char *path = request_path(request, "output", error);
    g_autoptr(snapshot) taken = path ? take_snapshot(request, error) : NULL;
    cJSON *result = taken ? snapshot_save(taken, path, error) : NULL;
    if (result)
        result_note_missing_debug_info(request, result);
    return result;
}

cJSON *answer_layouts(struct request *request, GError **error)
{
    g_autoptr(snapshot) taken = take_snapshot(request, error);
    if (!taken)
        return NULL;
    cJSON *result = cJSON_CreateObject();
    json_put(result, "snapshot", snapshot_json(taken));
    result_note_missing_debug_info(request, result);
    return result;
}

static struct snapshot *read_side(struct request *request, const char *name, GError **error)
{
    if (!json_has(request->params, name))
        return take_snapshot(request, error);
    g_autofree char *path = request_path(request, name, error);
    if (!path)
        return NULL;
    if (strcmp(path, store_folder(request->services->store)) == 0)
        return take_snapshot(request, error);
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        fail(error, ERROR_INVALID_PARAMS,
             "%s: another index belongs to its own daemon; call 'snapshot' there and name that "
             "file, or run 'typelink diff'",
             path);
    else if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        fail(error, ERROR_INPUT, "%s: not a snapshot file", path); /* a pipe could block for ever */
    else
        return snapshot_load(path, error);
    return NULL;
}

cJSON *answer_diff(struct request *request, GError **error)
{
    g_autoptr(snapshot) before = read_side(request, "old", error);
    g_autoptr(snapshot) after = before ? read_side(request, "new", error) : NULL;
    cJSON *result = after ? diff_json(before, after) : NULL;
    if (result && !json_has(request->params, "new"))
        result_note_missing_debug_info(request, result);
    return result;
}
