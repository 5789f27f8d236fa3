/* types, show and where. */
#include <fnmatch.h>
#include <string.h>

#include "common/each.h"
#include "common/path.h"
#include "daemon/analysis/uses.h"
#include "daemon/query/methods.h"
#include "daemon/query/objects.h"

/* A glob that starts with "./" or "../" is one from the working directory, as in a shell. Any
 * other may match an end of the path. */
static char *file_pattern(const char *glob, const char *cwd, int *flags)
{
    if (!cwd || !(g_str_has_prefix(glob, "./") || g_str_has_prefix(glob, "../")))
        return g_strconcat("*/", glob, NULL);
    g_autofree char *resolved = path_resolve(NULL, cwd);
    g_autoptr(GString) folder = g_string_new(NULL);
    for (const char *at = resolved; *at; at++)
        g_string_append_c(strchr("*?[\\", *at) ? g_string_append_c(folder, '\\') : folder, *at);
    *flags = FNM_PATHNAME | FNM_LEADING_DIR;
    return g_canonicalize_filename(glob, folder->str);
}

static bool is_in_file(const struct type *type, const char *glob, const char *pattern, int flags)
{
    EACH(const struct definition, definition, type->definitions) {
        const char *file = definition->location.file;
        if (file && (fnmatch(glob, file, 0) == 0 || fnmatch(pattern, file, flags) == 0))
            return true;
    }
    return false;
}

static int own_first(gconstpointer a, gconstpointer b)
{
    return COMPARE(type_is_system(*(struct type *const *)a),
                   type_is_system(*(struct type *const *)b));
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

cJSON *answer_types(struct request *request, G_GNUC_UNUSED GError **error)
{
    const char *file = json_text(request->params, "file"),
               *order = json_text(request->params, "sort");
    int flags = 0;
    g_autofree char *pattern =
        file ? file_pattern(file, json_text(request->params, "cwd"), &flags) : NULL;
    g_autoptr(GPtrArray) types = g_ptr_array_new();
    g_autoptr(GHashTable) used =
        json_flag(request->params, "unused") ? catalog_used_types(request->catalog) : NULL;
    EACH_POINTER(struct type, type, catalog_types(request->catalog))
        if (request_glob_matches(request, type->row.name) &&
            (!file || is_in_file(type, file, pattern, flags)) &&
            !(json_flag(request->params, "own") && type_is_system(type)) &&
            (!used || (type->row.kind != TYPE_ENUM && !g_hash_table_contains(used, type))))
            g_ptr_array_add(types, type);
    if (order && strcmp(order, "name") != 0)
        g_ptr_array_sort_with_data(types, largest_first,
                                   request); /* stable, so ties stay by name */
    if (json_flag(request->params, "own_first"))
        g_ptr_array_sort(types, own_first);
    cJSON *result = cJSON_CreateObject();
    request_put_list(request, result, "types", types,
                     json_flag(request->params, "layout") ? type_json_with_layout : type_json);
    if (used)
        result_note(result, "a use in sizeof or a cast leaves no trace; neither does that of an "
                            "enumerator, so enums are not listed");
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

static struct first first_definition(struct catalog *catalog, const struct type *type,
                                     bool by_module)
{
    struct first first = {0};
    EACH_RECORD(const struct definition, definition, type->definitions->data,
                by_module ? type->definitions->len : 1)
        find_earlier(catalog, definition, &first);
    return first;
}

static struct first first_use(struct catalog *catalog, struct type *type)
{
    g_autoptr(GPtrArray) types = g_ptr_array_new();
    g_ptr_array_add(types, type);
    struct uses uses = catalog_uses(catalog, types, REACH_HOLDERS);
    const struct user *function = uses.functions->len ? (struct user *)uses.functions->data : NULL;
    const struct user *user = uses.globals->len ? (struct user *)uses.globals->data : function;
    if (function && location_compare(&function->first_use, &user->first_use) < 0)
        user = function;
    return user ? (struct first){user->first_use, user->first_module, 0} : (struct first){0};
}

static cJSON *where_json(struct request *request, void *item)
{
    struct type *type = item;
    const char *asked = json_text(request->params, "first");
    struct first first =
        g_strcmp0(asked, "use") == 0
            ? first_use(request->catalog, type)
            : first_definition(request->catalog, type, g_strcmp0(asked, "module") == 0);
    cJSON *json = type_json(request, type);
    cJSON *place =
        json_put(json, "first", first.module ? cJSON_CreateObject() : cJSON_CreateNull());
    if (!first.module)
        return json;
    json_put_text(place, "file", first.location.file);
    json_put_size(place, "line", first.location.file ? (gint64)first.location.line : UNKNOWN);
    json_put_text(place, "module", catalog_module(request->catalog, first.module)->path);
    return json;
}

cJSON *answer_where(struct request *request, GError **error)
{
    g_autoptr(GPtrArray) types = request_types(request, error);
    if (!types)
        return NULL;
    cJSON *result = cJSON_CreateObject();
    request_put_list(request, result, "types", types, where_json);
    result_note_missing_debug_info(request, result);
    return result;
}
