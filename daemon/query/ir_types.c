/* ir-types: the struct types as LLVM sees them. */
#include "common/each.h"
#include "daemon/query/methods.h"
#include "daemon/query/objects.h"

struct ir_type_entry {
    const struct ir_type_row *row;
    GArray *sightings;  /* of the row, live or not */
    gint64 only_module; /* 0 when the entry covers every module */
};

/* Adds the modules of `entry` that hold the sighting, and returns whether there are any. */
static bool add_holders(struct catalog *catalog, const struct ir_type_entry *entry,
                        const struct sighting_row *sighting, GArray *modules)
{
    const GArray *holders = catalog_holders(catalog, sighting->id);
    if (entry->only_module && !id_set_has(holders, entry->only_module))
        return false;
    if (entry->only_module)
        g_array_append_val(modules, entry->only_module);
    else
        g_array_append_vals(modules, holders->data, holders->len);
    return holders->len > 0;
}

static void add_sources(struct catalog *catalog, hash_id reference, GPtrArray *sources)
{
    EACH_POINTER(struct type, type, catalog_resolve(catalog, reference))
        if (!(type->row.flags & TYPE_FROM_IR))
            g_ptr_array_add(sources, type);
}

/* A struct that no module ties may still have the name and size of one type elsewhere. */
static void add_namesake(struct catalog *catalog, const struct ir_type_row *row, GPtrArray *sources)
{
    g_autoptr(GArray) stand_ins = type_ids_by_nameless(catalog->db, row->id);
    EACH(const hash_id, id, stand_ins)
        if (catalog_resolve(catalog, *id)->len == 1)
            add_sources(catalog, *id, sources);
}

static void put_sources(cJSON *json, const struct ir_type_row *row, GPtrArray *sources)
{
    types_normalize(sources);
    cJSON *ids = json_put_array(json, "source_types"),
          *names = json_put_array(json, "source_names");
    struct location first = {0};
    EACH_POINTER(const struct type, type, sources) {
        struct location location = type_location(type);
        cJSON_AddItemToArray(ids, json_string(id_text(type->row.id).digits));
        cJSON_AddItemToArray(names, json_string(type->row.name));
        /* An unnamed struct is the compiler's own, and stands nowhere in the source. */
        if (row->name && location_compare(&location, &first) < 0)
            first = location;
    }
    json_put(json, "location", location_json(first));
}

static cJSON *entry_json(struct request *request, void *item)
{
    struct catalog *catalog = request->catalog;
    const struct ir_type_entry *entry = item;
    g_autoptr(GPtrArray) spellings = g_ptr_array_new(), sources = g_ptr_array_new();
    g_autoptr(GArray) modules = id_set_new();
    EACH(const struct sighting_row, sighting, entry->sightings) {
        if (!add_holders(catalog, entry, sighting, modules))
            continue;
        if (sighting->spelling)
            g_ptr_array_add(spellings, (char *)sighting->spelling);
        if (sighting->source)
            add_sources(catalog, sighting->source, sources);
    }
    if (!sources->len)
        add_namesake(catalog, entry->row, sources);
    texts_normalize(spellings);
    id_set_normalize(modules);

    const char *module =
        entry->only_module ? catalog_module(catalog, entry->only_module)->path : NULL;
    cJSON *json = cJSON_CreateObject();
    json_put_text(json, "id",
                  id_text(module ? id_add_text(entry->row->id, module) : entry->row->id).digits);
    json_put_text(json, "name", entry->row->name);
    json_put_text(json, "body", entry->row->body);
    json_put_size(json, "size", entry->row->size);
    json_put_flag(json, "opaque", !entry->row->body);
    json_put_texts(json, "spellings", spellings);
    json_put_int(json, "modules", modules->len);
    if (module)
        json_put_text(json, "module", module);
    put_sources(json, entry->row, sources);
    return json;
}

static int by_module_path(gconstpointer a, gconstpointer b, gpointer catalog)
{
    return text_compare(catalog_module(catalog, *(const gint64 *)a)->path,
                        catalog_module(catalog, *(const gint64 *)b)->path);
}

cJSON *answer_ir_types(struct request *request, G_GNUC_UNUSED GError **error)
{
    struct catalog *catalog = request->catalog;
    bool per_module = g_strcmp0(json_text(request->params, "unnamed"), "per-module") == 0;
    catalog_preload(catalog);
    g_autoptr(GArray) rows = ir_types_all(catalog->db, catalog->strings),
                      entries = ARRAY_OF(struct ir_type_entry);
    EACH(const struct ir_type_row, row, rows) {
        struct ir_type_entry entry = {
            row,
            catalog_own_array(catalog,
                              sightings_of_ir_type(catalog->db, row->id, catalog->strings)),
            0};
        g_autoptr(GArray) modules = id_set_new();
        EACH(const struct sighting_row, sighting, entry.sightings)
            add_holders(catalog, &entry, sighting, modules);
        if (row->name || !per_module) {
            g_array_append_vals(entries, &entry, modules->len > 0);
            continue;
        }
        id_set_normalize(modules);
        g_array_sort_with_data(modules, by_module_path, catalog);
        EACH(const gint64, module, modules) {
            entry.only_module = *module;
            g_array_append_val(entries, entry);
        }
    }
    cJSON *result = cJSON_CreateObject();
    request_put_array(request, result, "ir_types", entries, entry_json);
    result_note_missing_debug_info(request, result);
    return result;
}
