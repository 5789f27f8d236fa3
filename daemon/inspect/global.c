#include "daemon/inspect/global.h"

#include <string.h>

#include "common/limits.h"
#include "daemon/catalog/type.h"
#include "daemon/inspect/tasks.h"
#include "daemon/ir/bitstream.h"
#include "daemon/worker/worker.h"
#include "facts/name.h"
#include "store/bitcode.h"

/* How much bitcode is read only in case that it matters. */
enum { MOST_START_UP_MB = 16, MOST_SEARCHED_MB = 64 };

struct reading {
    struct catalog *catalog;
    const GArray *modules;
    const char *name;
    bool fold;
    const struct job *job;
    struct worker *worker;
    GVariant *descriptions;
    GHashTable *definers; /* a record's key -> one more than the position of its module, or 0 */
    struct globals *globals;
};

static const struct module *module_at(const struct reading *reading, guint position)
{
    return &g_array_index(reading->modules, struct module, position);
}

static char *kept_path(const struct reading *reading, guint position)
{
    return bitcode_path(store_folder(reading->catalog->store),
                        module_at(reading, position)->content);
}

/* Whether the module's bitcode has `text`: among its symbols' names, or `anywhere`. It errs towards
 * yes, and reads only the pages that it needs. */
static bool mentions(const struct reading *reading, guint position, const char *text, bool anywhere)
{
    g_autofree char *path = kept_path(reading, position);
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    if (!file)
        return true;
    g_autoptr(GBytes) bytes = g_mapped_file_get_bytes(file);
    struct bitstream_outline outline = bitstream_outline(bytes);
    if (!outline.names) /* from before LLVM 5 */
        return true;
    return anywhere
               ? memmem(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), text, strlen(text))
               : memmem(outline.names, outline.names_size, text, strlen(text));
}

static void add_note(struct reading *reading, const char *text)
{
    const char *note = g_string_chunk_insert_const(reading->catalog->strings, text);
    if (!g_ptr_array_find(reading->globals->notes, note, NULL))
        g_ptr_array_add(reading->globals->notes, (char *)note);
}

static bool names_a_site(const struct reading *reading, guint position, const GArray *sites)
{
    EACH(const struct global_site, site, sites)
        if (site->module == position ||
            (site->strength > STRENGTH_LOCAL && mentions(reading, position, site->symbol, false)))
            return true;
    return false;
}

/* Marks the modules whose constructors are to run, and returns whether there are any. */
static bool choose_starters(struct reading *reading, const GArray *sites, bool *starts)
{
    gint64 size = 0;
    for (guint i = 0; i < reading->modules->len; i++) {
        starts[i] = mentions(reading, i, "llvm.global_ctors", false);
        size += starts[i] ? module_at(reading, i)->bitcode_size : 0;
    }
    if (reading->fold || size <= MOST_START_UP_MB * MEGABYTE)
        return size > 0;
    for (guint i = 0; i < reading->modules->len; i++)
        starts[i] = starts[i] && names_a_site(reading, i, sites);
    add_note(reading, "only the constructors of modules that name the global were followed; --fold "
                      "follows all");
    return true;
}

static GVariant *describe_units(struct reading *reading, const bool *starts, bool with_symbols)
{
    GVariantBuilder units;
    g_variant_builder_init(&units, G_VARIANT_TYPE("a" UNIT_DESCRIPTION));
    for (guint i = 0; i < reading->modules->len; i++) {
        const struct module *module = module_at(reading, i);
        g_autofree char *kept = kept_path(reading, i);
        g_autoptr(GBytes) symbols =
            with_symbols ? module_blob(reading->catalog->db, module->id, BLOB_SYMBOLS) : NULL;
        symbols = symbols ? symbols : g_bytes_new(NULL, 0);
        g_variant_builder_add(&units, "(ss@ayb)", module->path, kept,
                              g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, symbols, true),
                              starts[i]);
    }
    return g_variant_ref_sink(g_variant_builder_end(&units));
}

/* One more than the position of the first module that defines the only record with this key. */
static guint definer_of(struct reading *reading, hash_id key)
{
    const GPtrArray *types = catalog_resolve(reading->catalog, key);
    struct type *type = types->len == 1 ? types->pdata[0] : NULL;
    if (!type || !type_is_defined(type) || type->row.flags & TYPE_FROM_IR)
        return 0;
    const GArray *holders = type_modules(reading->catalog, type);
    for (guint i = 0; i < reading->modules->len; i++)
        if (id_set_has(holders, module_at(reading, i)->id))
            return i + 1;
    return 0;
}

/* Whether it found a definition that the worker has not been told of. */
static bool find_definers(struct reading *reading, GVariant *result)
{
    g_autoptr(GVariant) missing = g_variant_get_child_value(result, 2);
    bool found = false;
    for (gsize i = 0; i < g_variant_n_children(missing); i++) {
        guint64 key;
        g_variant_get_child(missing, i, "t", &key);
        if (g_hash_table_contains(reading->definers, ID_KEY(key)))
            continue;
        guint definer = definer_of(reading, key);
        g_hash_table_insert(reading->definers, ID_KEY(key), GUINT_TO_POINTER(definer));
        found |= definer > 0;
    }
    return found;
}

static GVariant *make_request(const struct reading *reading, const struct global_site *sites,
                              guint count)
{
    GVariantBuilder wanted, definers;
    g_variant_builder_init(&wanted, G_VARIANT_TYPE("a(us)"));
    g_variant_builder_init(&definers, G_VARIANT_TYPE("a(tu)"));
    EACH_RECORD(const struct global_site, site, sites, count)
        g_variant_builder_add(&wanted, "(us)", site->module, site->symbol);
    GHashTableIter entries;
    g_hash_table_iter_init(&entries, reading->definers);
    for (gpointer key, definer; g_hash_table_iter_next(&entries, &key, &definer);)
        if (definer)
            g_variant_builder_add(&definers, "(tu)", (guint64)GPOINTER_TO_SIZE(key),
                                  GPOINTER_TO_UINT(definer) - 1);
    return g_variant_new(GLOBAL_REQUEST, reading->name, reading->fold, reading->descriptions,
                         g_variant_builder_end(&wanted), g_variant_builder_end(&definers));
}

static void take_entry(struct reading *reading, GVariant *entry)
{
    struct global global;
    const char **texts[] = {&global.name,   &global.type,        &global.module,
                            &global.symbol, &global.initializer, &global.blocker,
                            &global.value,  &global.enumerators, &global.location.file};
    gsize at = 0;
    for (; at < G_N_ELEMENTS(texts); at++) {
        char *text;
        g_variant_get_child(entry, at, "ms", &text);
        *texts[at] = catalog_own(reading->catalog, text);
    }
    g_variant_get_child(entry, at++, "u", &global.location.line);
    g_variant_get_child(entry, at++, "u", &global.init);
    g_variant_get_child(entry, at, "b", &global.constant);
    g_array_append_val(reading->globals->found, global);
}

static bool read_sites(struct reading *reading, const struct global_site *sites, guint count,
                       GError **error)
{
    g_autoptr(GVariant) result = NULL, entries = NULL, notes = NULL;
    do {
        g_clear_pointer(&result, g_variant_unref);
        result = worker_call(reading->worker, GLOBAL_TASK, make_request(reading, sites, count),
                             WORKER_UNLIMITED, reading->job, error);
    } while (result && find_definers(reading, result));
    if (!result)
        return false;
    entries = g_variant_get_child_value(result, 0);
    notes = g_variant_get_child_value(result, 1);
    for (gsize i = 0; i < g_variant_n_children(entries); i++) {
        g_autoptr(GVariant) entry = g_variant_get_child_value(entries, i);
        take_entry(reading, entry);
    }
    for (gsize i = 0; i < g_variant_n_children(notes); i++) {
        const char *note;
        g_variant_get_child(notes, i, "m&s", &note);
        add_note(reading, note);
    }
    return true;
}

/* Private globals and constants that need no storage have no symbol, but their names are in the
 * bitcode as plain bytes. */
static const GArray *sites_without_symbol(struct reading *reading)
{
    GArray *sites = catalog_own_array(reading->catalog, ARRAY_OF(struct global_site));
    g_autofree char *last_part = name_last_part(reading->name);
    gint64 size = 0;
    EACH(const struct module, module, reading->modules)
        size += module->bitcode_size;
    bool affordable = size <= MOST_SEARCHED_MB * MEGABYTE && *last_part;
    for (guint i = 0; affordable && i < reading->modules->len; i++)
        if (mentions(reading, i, last_part, true))
            g_array_append_vals(sites, &(struct global_site){i, "", STRENGTH_LOCAL}, 1);
    return sites;
}

static int compare_content(const struct global *a, const struct global *b)
{
    int order = text_compare(a->name, b->name);
    order = order ? order : location_compare(&a->location, &b->location);
    order = order ? order : text_compare(a->symbol, b->symbol);
    return order || a->symbol ? order : text_compare(a->value, b->value);
}

static int compare_globals(gconstpointer left, gconstpointer right)
{
    const struct global *a = left, *b = right;
    int order = compare_content(a, b);
    return order ? order : text_compare(a->module, b->module);
}

/* A header's constant is listed once, and an exact name hides those that only end with it. */
static void tidy(GArray *found, const char *name)
{
    g_array_sort(found, compare_globals);
    bool exact = false;
    EACH(const struct global, global, found)
        exact |= strcmp(global->name, name) == 0;
    struct global *all = (struct global *)found->data;
    guint kept = 0;
    EACH(const struct global, global, found)
        if (global->symbol || ((!exact || strcmp(global->name, name) == 0) &&
                               (!kept || compare_content(&all[kept - 1], global) != 0)))
            all[kept++] = *global;
    g_array_set_size(found, kept);
}

bool globals_read(struct catalog *catalog, const char *name, bool fold, const struct job *job,
                  struct globals *globals, GError **error)
{
    g_autoptr(worker) process = worker_new();
    g_autoptr(GHashTable) definers = id_table_new(NULL);
    struct reading reading = {
        catalog, catalog_modules(catalog), name, fold, job, process, NULL, definers, globals};
    globals->found = catalog_own_array(catalog, ARRAY_OF(struct global));
    const GArray *sites = catalog_globals(catalog, name);
    sites = sites->len ? sites : sites_without_symbol(&reading);
    if (!sites->len)
        return true;
    g_autofree bool *starts = g_new0(bool, reading.modules->len);
    bool starting = choose_starters(&reading, sites, starts);
    g_autoptr(GVariant) descriptions = describe_units(&reading, starts, starting || fold);
    reading.descriptions = descriptions;
    /* Start-up runs once for all. Without it, one module at a time keeps the worker small. */
    const struct global_site *all = (struct global_site *)sites->data;
    for (guint first = 0, end = 0; first < sites->len; first = end) {
        while (end < sites->len && (starting || all[end].module == all[first].module))
            end++;
        if (!read_sites(&reading, all + first, end - first, error))
            return false;
        job_progress(job, "reading", end, sites->len);
    }
    tidy(globals->found, name);
    return true;
}
