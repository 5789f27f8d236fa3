/* graph, report and type-names. */
#include <string.h>

#include "common/each.h"
#include "daemon/query/request.h"

/* A qualified name may also be given by its last components. */
static void add_if_started(GPtrArray *names, const char *name, const char *prefix)
{
    while (name && !g_str_has_prefix(name, prefix)) {
        const char *scope = name + strcspn(name, ":<");
        name = g_str_has_prefix(scope, "::") ? scope + strlen("::") : NULL;
    }
    if (name)
        g_ptr_array_add(names, (char *)name);
}

static cJSON *answer_type_names(struct request *request, G_GNUC_UNUSED GError **error)
{
    struct catalog *catalog = request->catalog;
    const char *prefix = json_text(request->params, "prefix") ?: "";
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    EACH_POINTER(const struct type, type, catalog_types(catalog))
        add_if_started(names, type->row.name, prefix);
    g_autoptr(GArray) typedefs = typedefs_all(catalog->db, catalog->strings);
    EACH(const struct typedef_row, row, typedefs)
        if (!strchr(row->name, '<') &&
            catalog_holds(catalog, row->id)) /* not value_type and such */
            add_if_started(names, row->name, prefix);
    texts_normalize(names);
    cJSON *result = cJSON_CreateObject();
    json_put_texts(result, "names", names);
    return result;
}

const struct method view_methods[] = {
    {"type-names", answer_type_names, METHOD_READS},
    {0},
};
