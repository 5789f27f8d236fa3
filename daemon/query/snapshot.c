/* snapshot, layouts and diff. */
#include "daemon/query/methods.h"

#include <string.h>

#include "common/each.h"
#include "common/error.h"
#include "common/gate.h"
#include "daemon/analysis/interface.h"
#include "daemon/analysis/outline.h"
#include "model/snapshot/diff.h"
#include "toolchain/object.h"

/* What a snapshot of this index is to hold. */
struct snapshot_order {
    bool exported, keeps_private;
    GPtrArray *notes;
};

/* Unnamed records are part of their owners' outlines. */
static struct snapshot *outline_all_types(struct request *request, GError **error)
{
    struct catalog *catalog = request->catalog;
    g_autoptr(snapshot) taken = snapshot_new();
    EACH_POINTER(struct type, type, catalog_types(catalog)) {
        if (!job_continues(&request->job, error))
            return NULL;
        if (!type_is_defined(type) || (!type->row.name && type->row.kind != TYPE_ENUM) ||
            (json_flag(request->params, "own") && type_is_system(type)))
            continue;
        struct outline *outline = type_outline(catalog, type);
        outline_describe_place(catalog, type, outline);
        g_ptr_array_add(taken->types, outline);
    }
    snapshot_normalize(taken);
    return g_steal_pointer(&taken);
}

static struct snapshot *outline_interface(struct request *request, struct snapshot_order order,
                                          GError **error)
{
    g_autoptr(GPtrArray) folders = request_paths(request, "headers", error);
    g_autoptr(public_headers) headers =
        folders && folders->len ? public_headers_new(folders, error) : NULL;
    if (!folders || (folders->len && !headers))
        return NULL;
    return catalog_interface(request->catalog,
                             (struct interface_options){headers, order.keeps_private}, order.notes);
}

/* New, with the catalog's strings. */
static struct snapshot *take_snapshot(struct request *request, struct snapshot_order order,
                                      GError **error)
{
    g_autoptr(snapshot) taken = order.exported ? outline_interface(request, order, error)
                                               : outline_all_types(request, error);
    return taken && catalog_check(request->catalog, error) ? g_steal_pointer(&taken) : NULL;
}

static struct snapshot_order order_of(struct request *request)
{
    return (struct snapshot_order){json_flag(request->params, "exported") ||
                                       json_has(request->params, "headers"),
                                   json_flag(request->params, "private"),
                                   catalog_own_pointers(request->catalog, g_ptr_array_new())};
}

static void put_notes(struct request *request, cJSON *result, struct snapshot_order order)
{
    EACH_POINTER(const char, note, order.notes)
        result_note(result, "%s", note);
    result_note_missing_debug_info(request, result);
}

static bool refuse_native(const char *path, GError **error)
{
    return fail(error, ERROR_INVALID_PARAMS,
                "%s: a compiled file needs an index of its own; 'add' it to one, or use the "
                "typelink command",
                path);
}

cJSON *answer_snapshot(struct request *request, GError **error)
{
    if (json_has(request->params, "file")) {
        refuse_native(json_text(request->params, "file"), error);
        return NULL;
    }
    if (request->causes->len && !json_flag(request->params, "allow_incomplete")) {
        request->error_data = cJSON_CreateObject();
        gate_refuse(json_put(request->error_data, "problems", problems_json(request)), error);
        return NULL;
    }
    struct snapshot_order order = order_of(request);
    g_autofree char *path = request_path(request, "output", error);
    g_autoptr(snapshot) taken = path ? take_snapshot(request, order, error) : NULL;
    cJSON *result = taken ? snapshot_save(taken, path, error) : NULL;
    if (result)
        put_notes(request, result, order);
    return result;
}

cJSON *answer_layouts(struct request *request, GError **error)
{
    struct snapshot_order order = order_of(request);
    g_autoptr(snapshot) taken = take_snapshot(request, order, error);
    if (!taken)
        return NULL;
    cJSON *result = cJSON_CreateObject();
    json_put(result, "snapshot", snapshot_json(taken));
    json_put_flag(result, "empty", !catalog_modules(request->catalog)->len);
    put_notes(request, result, order);
    return result;
}

/* Leaves `loaded` NULL when the side is this index. */
static bool load_side(struct request *request, const char *name, struct snapshot **loaded,
                      GError **error)
{
    if (!json_has(request->params, name))
        return true;
    g_autofree char *path = request_path(request, name, error);
    if (!path)
        return false;
    if (strcmp(path, store_folder(request->services->store)) == 0)
        return true;
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return fail(
            error, ERROR_INVALID_PARAMS,
            "%s: another index belongs to its own daemon; call 'snapshot' there and name that "
            "file, or run 'typelink diff'",
            path);
    if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return fail(error, ERROR_INPUT, "%s: not a snapshot file",
                    path); /* a pipe could block for ever */
    if (is_compiled_file(path))
        return refuse_native(path, error);
    *loaded = snapshot_load(path, error);
    return *loaded;
}

cJSON *answer_diff(struct request *request, GError **error)
{
    g_autoptr(snapshot) before = NULL, after = NULL;
    g_autoptr(GPtrArray) ignores = ignores_expand(json_get(request->params, "ignore"),
                                                  json_text(request->params, "cwd"), error);
    if (!ignores || !load_side(request, "old", &before, error) ||
        !load_side(request, "new", &after, error))
        return NULL;
    struct snapshot_order order = order_of(request);
    order.exported |= (before && before->exports) || (after && after->exports);
    bool sees_index = !before || !after;
    if (sees_index && !catalog_modules(request->catalog)->len) {
        gate_refuse_empty(error);
        return NULL;
    }
    before = before ? before : take_snapshot(request, order, error);
    order.keeps_private = true;
    if (before && !after)
        after = take_snapshot(request, order, error);
    struct diff_options options = {ignores, order.exported, json_has(request->params, "headers")};
    cJSON *result = before && after ? diff_json(before, after, options, error) : NULL;
    if (result && sees_index)
        put_notes(request, result, order);
    else
        g_array_set_size(request->causes, 0);
    return result;
}
