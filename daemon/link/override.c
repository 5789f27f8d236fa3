#include "daemon/link/override.h"

#include "common/error.h"
#include "common/task/call.h"
#include "toolchain/object.h"

static void override_clear(gpointer override)
{
    g_bytes_unref(((struct override *) override)->symbols);
}

static bool find_compiled(struct store *store, const char *path, GStringChunk *strings,
                          struct override *found)
{
    struct db *db = input_is_native(path) ? store_read_begin(store, NULL) : NULL;
    if (db && module_by_path(db, path, strings, &found->module) &&
        !module_is_native(&found->module))
        found->symbols = module_pack(db, found->module.id, FACTS_SYMBOLS, &(struct pack){0});
    if (db)
        store_read_end(store, db);
    return found->symbols;
}

static const char *copy(GStringChunk *strings, const char *text)
{
    return text ? g_string_chunk_insert(strings, text) : NULL;
}

static bool scan(const char *path, GStringChunk *strings, const struct job *job,
                 struct override *found, GError **error)
{
    g_autoptr(worker) reader = worker_new();
    struct module_facts facts;
    g_autoptr(message) answer =
        worker_call(reader, &scan_task, &(struct scan_request){.path = path}, &facts,
                    WORKER_TIME_LIMITED, job, error);
    if (!answer || (facts.content && !module_facts_check(&facts, error)))
        return false;
    found->module = (struct module){.path = copy(strings, path),
                                    .content = copy(strings, facts.content),
                                    .triple = copy(strings, facts.triple),
                                    .data_layout = copy(strings, facts.data_layout),
                                    .precision = facts.precision};
    if (!facts.content || module_is_native(&found->module))
        return fail(error, ERROR_INPUT, "it has no bitcode");
    GBytes *symbols = FACT_BYTES(facts.packs, FACTS_SYMBOLS);
    found->symbols = g_bytes_new(g_bytes_get_data(symbols, NULL), g_bytes_get_size(symbols));
    return true;
}

GArray *overrides_read(struct store *store, const GPtrArray *paths, GStringChunk *strings,
                       const struct job *job, GError **error)
{
    g_autoptr(GArray) overrides = ARRAY_OF(struct override);
    g_array_set_clear_func(overrides, override_clear);
    EACH_POINTER(const char, path, paths) {
        struct override found = {0};
        if (!find_compiled(store, path, strings, &found) &&
            !scan(path, strings, job, &found, error)) {
            g_prefix_error(error, "cannot override with %s: ", path);
            return NULL;
        }
        g_array_append_val(overrides, found);
    }
    return g_steal_pointer(&overrides);
}
