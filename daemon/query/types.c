/* types, show and where. */
#include <fnmatch.h>
#include <string.h>

#include "common/each.h"
#include "daemon/query/objects.h"
#include "daemon/query/show.h"

static bool is_in_file(const struct type *type, const char *glob)
{
    g_autofree char *anywhere = g_strconcat("*/", glob, NULL);
    EACH(const struct definition, definition, type->definitions) {
        const char *file = definition->location.file;
        if (file && (fnmatch(glob, file, 0) == 0 || fnmatch(anywhere, file, 0) == 0))
            return true;
    }
    return false;
}

static gint64 sort_figure(struct request *request, struct type *type)
{
    const char *order = json_text(request->params, "sort");
    if (!type_is_defined(type))
        return UNKNOWN;
    if (strcmp(order, "size") == 0)
        return type->row.bit_size;
    if (strcmp(order, "padding") == 0)
        return type_layout(request->catalog, type)->padding_bytes;
    return type_modules(request->catalog, type)->len;
}

static int largest_first(gconstpointer a, gconstpointer b, gpointer request)
{
    gint64 first = sort_figure(request, *(struct type *const *)a);
    gint64 second = sort_figure(request, *(struct type *const *)b);
    return COMPARE(second, first);
}

static cJSON *answer_types(struct request *request, G_GNUC_UNUSED GError **error)
{
    const char *file = json_text(request->params, "file"),
               *order = json_text(request->params, "sort");
    g_autoptr(GPtrArray) types = g_ptr_array_new();
    EACH_POINTER(struct type, type, catalog_types(request->catalog))
        if (request_glob_matches(request, type->row.name) && (!file || is_in_file(type, file)))
            g_ptr_array_add(types, type);
    if (order && strcmp(order, "name") != 0)
        g_ptr_array_sort_with_data(types, largest_first,
                                   request); /* stable, so ties stay by name */
    cJSON *result = cJSON_CreateObject();
    request_put_list(request, result, "types", types,
                     json_flag(request->params, "layout") ? type_json_with_layout : type_json);
    result_note_missing_debug_info(request, result);
    return result;
}

struct first {
    struct location location;
    gint64 module, position;
};

/* Among the holders of `definition`, the first in link order, if it comes before `first`. */
static void find_earlier(struct catalog *catalog, const struct definition *definition,
                         struct first *first)
{
    const GArray *holders = catalog_holders(catalog, definition->item);
    gint64 position, module = module_first(catalog->db, catalog->program, holders, &position);
    if (module && (!first->module || position < first->position))
        *first = (struct first){definition->location, module, position};
}

static cJSON *where_json(struct request *request, void *item)
{
    struct type *type = item;
    bool by_module = g_strcmp0(json_text(request->params, "first"), "module") == 0;
    struct first first = {0};
    EACH_RECORD(const struct definition, definition, type->definitions->data,
                by_module ? type->definitions->len : 1)
        find_earlier(request->catalog, definition, &first);
    cJSON *json = type_json(request, type), *place = json_put_object(json, "first");
    json_put_text(place, "file", first.location.file);
    json_put_size(place, "line", first.location.file ? (gint64)first.location.line : UNKNOWN);
    json_put_text(place, "module", catalog_module(request->catalog, first.module)->path);
    return json;
}

static cJSON *answer_where(struct request *request, GError **error)
{
    g_autoptr(GPtrArray) types = request_types(request, error);
    if (!types)
        return NULL;
    cJSON *result = cJSON_CreateObject();
    request_put_list(request, result, "types", types, where_json);
    result_note_missing_debug_info(request, result);
    return result;
}

const struct method type_methods[] = {
    {"types", answer_types, METHOD_READS},
    {"show", answer_show, METHOD_READS},
    {"where", answer_where, METHOD_READS},
    {0},
};
