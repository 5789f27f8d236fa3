#include "daemon/ingest/ingest.h"

#include <errno.h>
#include <unistd.h>

#include "common/each.h"
#include "common/error.h"
#include "common/path.h"
#include "daemon/ingest/batch.h"
#include "store/module.h"
#include "store/program.h"

struct ingest {
    struct store *store;
    struct pool *pool;
};

struct ingest *ingest_new(struct store *store)
{
    struct ingest *ingest = g_new0(struct ingest, 1);
    *ingest = (struct ingest){store, pool_new()};
    return ingest;
}

void ingest_free(struct ingest *ingest)
{
    pool_free(ingest->pool);
    g_free(ingest);
}

void ingest_rest(struct ingest *ingest)
{
    pool_rest(ingest->pool);
}

static bool record_program(struct store *store, const char *name, enum program_change change,
                           const GPtrArray *inputs, GError **error)
{
    struct db *writer = store_write_begin(store);
    gint64 program = program_create(writer, name);
    if (change == PROGRAM_REPLACE)
        program_empty(writer, program);
    EACH_POINTER(const struct input, input, inputs)
        program_append(writer, program, input->path);
    return store_write_end(store, error);
}

bool ingest_add(struct ingest *ingest, const GPtrArray *paths, const char *program,
                enum program_change change, const struct job *job, struct ingest_report *report,
                GError **error)
{
    g_autoptr(GPtrArray) inputs = inputs_expand(paths, store_folder(ingest->store), report);
    store_pin(ingest->store);
    bool stored = batch_run(ingest->store, ingest->pool, inputs, job, report, error) &&
                  (!program || record_program(ingest->store, program, change, inputs, error));
    store_unpin(ingest->store);
    return stored;
}

static GArray *list_modules(struct store *store, const char *program, GStringChunk *strings,
                            GError **error)
{
    struct db *reader = store_read_begin(store, error);
    if (!reader)
        return NULL;
    g_autoptr(GArray) modules = ARRAY_OF(struct module);
    gint64 number;
    bool listed = program_require(reader, program, &number, error);
    if (listed)
        module_list(reader, number, strings, modules);
    listed = listed && db_check(reader, error);
    store_read_end(store, reader);
    return listed ? g_steal_pointer(&modules) : NULL;
}

static bool remove_modules(struct store *store, GArray *doomed, struct ingest_report *report,
                           GError **error)
{
    id_set_normalize(doomed);
    guint removed = 0;
    store_pin(store);
    struct db *writer = store_write_begin(store);
    EACH(const gint64, module, doomed)
        removed += module_remove(writer, *module);
    bool stored = store_write_end(store, error);
    store_unpin(store);
    report->removed += stored ? removed : 0;
    return stored;
}

bool ingest_remove(struct ingest *ingest, const GPtrArray *paths, const char *program,
                   struct ingest_report *report, GError **error)
{
    g_autoptr(GStringChunk) strings = g_string_chunk_new(1 << 16);
    g_autoptr(GArray) modules = list_modules(ingest->store, program, strings, error);
    if (!modules)
        return false;
    g_autoptr(GArray) doomed = id_set_new();
    EACH_POINTER(const char, path, paths) {
        guint before = doomed->len;
        EACH(const struct module, module, modules)
            if (path_is_within(module->path, path))
                g_array_append_val(doomed, module->id);
        if (doomed->len == before)
            return fail(error, ERROR_NOT_FOUND,
                        "%s is not a module of this %s, so nothing was removed", path,
                        program ? "program" : "index");
    }
    return remove_modules(ingest->store, doomed, report, error);
}

bool ingest_refresh(struct ingest *ingest, const char *program, const struct job *job,
                    struct ingest_report *report, GError **error)
{
    g_autoptr(GStringChunk) strings = g_string_chunk_new(1 << 16);
    g_autoptr(GArray) modules = list_modules(ingest->store, program, strings, error);
    if (!modules)
        return false;
    g_autoptr(GArray) doomed = id_set_new();
    g_autoptr(GPtrArray) inputs = inputs_new();
    EACH(const struct module, module, modules) {
        if (access(module->path, F_OK) != 0 && (errno == ENOENT || errno == ENOTDIR))
            g_array_append_val(doomed, module->id);
        else
            inputs_add(inputs, module->path);
    }
    store_pin(ingest->store);
    bool stored = batch_run(ingest->store, ingest->pool, inputs, job, report, error) &&
                  remove_modules(ingest->store, doomed, report, error);
    store_unpin(ingest->store);
    return stored;
}
