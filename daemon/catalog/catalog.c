#include "daemon/catalog/catalog.h"

#include <string.h>

#include "common/each.h"
#include "store/posting.h"
#include "store/program.h"
#include "store/type.h"

int text_compare(const char *a, const char *b)
{
    if (a == b)
        return 0;
    return a && b ? strcmp(a, b) : COMPARE(!a, !b);
}

static int compare_texts(gconstpointer a, gconstpointer b)
{
    return text_compare(*(const char *const *)a, *(const char *const *)b);
}

void texts_normalize(GPtrArray *texts)
{
    pointers_sort_unique(texts, compare_texts);
}

int location_compare(const struct location *a, const struct location *b)
{
    int order = text_compare(a->file, b->file);
    return order ? order : COMPARE(a->line, b->line);
}

struct catalog *catalog_open(struct store *store, const char *program, GError **error)
{
    guint64 generation = store_generation(store);
    struct db *db = store_read_begin(store, error);
    if (!db)
        return NULL;
    g_autoptr(catalog) opened = g_new(struct catalog, 1);
    *opened = (struct catalog){
        .store = store,
        .db = db,
        .generation = generation,
        .strings = g_string_chunk_new(1 << 14),
        .graph = graph_new(),
        .module_nodes = id_table_new(NULL),
        .ir_names = id_table_new(NULL),
        .rules = id_table_new(NULL),
        .modules_by_id = id_table_new(NULL),
        .paths = id_table_new(NULL),
        .holders = id_table_new((GDestroyNotify)g_array_unref),
        .types = id_table_new(NULL),
        .fields = id_table_new(NULL),
        .resolved = id_table_new((GDestroyNotify)g_ptr_array_unref),
        .owned_arrays = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
        .owned_bytes = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref),
        .owned_pointers = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref),
    };
    if (!program_require(db, program, &opened->program, error))
        return NULL;
    opened->asked = opened->program;
    if (opened->program)
        opened->scope = catalog_own_array(opened, program_module_set(db, opened->program));
    return g_steal_pointer(&opened);
}

void catalog_widen(struct catalog *catalog, gint64 reach)
{
    if (!catalog->program || !reach)
        return;
    catalog->program |= reach;
    catalog->scope = catalog_own_array(catalog, program_module_set(catalog->db, catalog->program));
}

void catalog_close(struct catalog *catalog)
{
    store_read_end(catalog->store, catalog->db);
    g_string_chunk_free(catalog->strings);
    g_clear_pointer(&catalog->symbols, symbol_table_free);
    g_hash_table_unref(catalog->modules_by_id);
    g_hash_table_unref(catalog->paths);
    g_hash_table_unref(catalog->rules);
    g_hash_table_unref(catalog->holders);
    g_hash_table_unref(catalog->types);
    g_hash_table_unref(catalog->fields);
    g_hash_table_unref(catalog->resolved);
    g_ptr_array_unref(catalog->owned_pointers);
    g_ptr_array_unref(catalog->owned_arrays);
    g_ptr_array_unref(catalog->owned_bytes);
    g_hash_table_unref(catalog->module_nodes);
    g_hash_table_unref(catalog->ir_names);
    graph_free(catalog->graph);
    g_free(catalog);
}

bool catalog_check(struct catalog *catalog, GError **error)
{
    return db_check(catalog->db, error);
}

GArray *catalog_own_array(struct catalog *catalog, GArray *array)
{
    g_ptr_array_add(catalog->owned_arrays, array);
    return array;
}

GPtrArray *catalog_own_pointers(struct catalog *catalog, GPtrArray *array)
{
    g_ptr_array_add(catalog->owned_pointers, array);
    return array;
}

void *catalog_own(struct catalog *catalog, void *memory)
{
    return graph_keep(catalog->graph, memory);
}

const GArray *catalog_modules(struct catalog *catalog)
{
    if (!catalog->modules) {
        catalog->modules = catalog_own_array(catalog, ARRAY_OF(struct module));
        module_list(catalog->db, catalog->program, catalog->strings, catalog->modules);
        EACH(struct module, module, catalog->modules)
            g_hash_table_insert(catalog->modules_by_id, ID_KEY(module->id), module);
    }
    return catalog->modules;
}

const struct module *catalog_module(struct catalog *catalog, gint64 id)
{
    struct module *module = g_hash_table_lookup(catalog->modules_by_id, ID_KEY(id));
    if (!module) {
        module = catalog_own(catalog, g_new(struct module, 1));
        if (!module_by_id(catalog->db, id, catalog->strings, module)) {
            db_fail_damaged(catalog->db, "a module is missing");
            module->path = "";
        }
        g_hash_table_insert(catalog->modules_by_id, ID_KEY(id), module);
    }
    return module;
}

const struct symbol_table *catalog_symbols(struct catalog *catalog)
{
    if (!catalog->symbols)
        catalog->symbols = module_symbols(catalog->db, catalog_modules(catalog));
    return catalog->symbols;
}

const struct module *mention_module(struct catalog *catalog, const struct mention *mention)
{
    g_assert(mention->module < catalog_modules(catalog)->len);
    return &g_array_index(catalog->modules, struct module, mention->module);
}

GPtrArray *catalog_module_paths(struct catalog *catalog, const GArray *modules)
{
    GPtrArray *paths = g_ptr_array_sized_new(modules->len);
    EACH(const gint64, id, modules)
        g_ptr_array_add(paths, (char *)catalog_module(catalog, *id)->path);
    texts_normalize(paths);
    return paths;
}

static GArray *narrow(const struct catalog *catalog, GArray *modules)
{
    if (!catalog->scope)
        return modules;
    guint kept = 0;
    EACH(const gint64, module, modules)
        if (id_set_has(catalog->scope, *module))
            g_array_index(modules, gint64, kept++) = *module;
    return g_array_set_size(modules, kept);
}

const GArray *catalog_holders(struct catalog *catalog, hash_id item)
{
    GArray *holders = g_hash_table_lookup(catalog->holders, ID_KEY(item));
    if (!holders) {
        holders = catalog->holders_complete ? id_set_new()
                                            : narrow(catalog, posting_holders(catalog->db, item));
        g_hash_table_insert(catalog->holders, ID_KEY(item), holders);
    }
    return holders;
}

bool catalog_holds(struct catalog *catalog, hash_id item)
{
    if (catalog->scope || catalog->holders_complete)
        return catalog_holders(catalog, item)->len > 0;
    return posting_exists(catalog->db, item);
}

GArray *catalog_mentions(struct catalog *catalog, hash_id subject)
{
    return narrow(catalog, posting_holders(catalog->db, subject_token(subject)));
}

void catalog_preload(struct catalog *catalog)
{
    if (catalog->holders_complete)
        return;
    /* What was read so far may be in use, so it only changes owner. */
    GHashTableIter earlier;
    g_hash_table_iter_init(&earlier, catalog->holders);
    for (gpointer holders; g_hash_table_iter_next(&earlier, NULL, &holders);) {
        catalog_own_array(catalog, holders);
        g_hash_table_iter_steal(&earlier);
    }
    g_autoptr(GArray) ascending = id_set_new();
    EACH(const struct module, module, catalog_modules(catalog))
        g_array_append_val(ascending, module->id);
    id_set_normalize(ascending);
    catalog->holders_complete = true;
    EACH(const gint64, module, ascending) {
        struct pack items;
        g_autoptr(GBytes) bytes = module_pack(catalog->db, *module, FACTS_ITEMS, &items);
        EACH_PACKED(hash_id, item, &items, ITEM_IDS)
            g_array_append_val((GArray *)catalog_holders(catalog, *item), *module);
    }
}

struct location catalog_location(struct catalog *catalog, hash_id file, unsigned line)
{
    const char *path = file ? g_hash_table_lookup(catalog->paths, ID_KEY(file)) : NULL;
    if (file && !path) {
        path = file_path_read(catalog->db, file, catalog->strings);
        g_hash_table_insert(catalog->paths, ID_KEY(file), (char *)path);
    }
    return (struct location){path, path ? line : 0};
}
