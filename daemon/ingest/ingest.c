#include "daemon/ingest/ingest.h"

#include <malloc.h>
#include <string.h>

#include "common/each.h"
#include "common/error.h"
#include "common/path.h"
#include "daemon/ingest/batch.h"
#include "daemon/ingest/gather.h"
#include "daemon/ingest/machine.h"
#include "daemon/ingest/move.h"
#include "daemon/ingest/product.h"
#include "daemon/ingest/refresh.h"
#include "store/container.h"
#include "store/module.h"
#include "store/pending.h"
#include "store/program.h"
#include "store/recipe.h"
#include "toolchain/trouble.h"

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

bool ingest_release_memory(struct ingest *ingest)
{
    store_release_memory(ingest->store);
    malloc_trim(0);
    return pool_stop_idle(ingest->pool);
}

void ingest_warm_up(struct ingest *ingest)
{
    pool_start_next(ingest->pool);
}

static void record_program(struct db *writer, const char *name, enum program_change change,
                           const GPtrArray *inputs)
{
    gint64 program = program_create(writer, name);
    if (change == PROGRAM_REPLACE) {
        program_empty(writer, program);
        program_forget_link(writer, program);
    }
    EACH_POINTER(const struct input, input, inputs)
        program_append(writer, program, input->path);
}

/* What follows a batch, or is all of a removal. Each pointer may be NULL. */
struct settlement {
    const struct gathering *found;
    const GArray *doomed;
    const char *program;
    enum program_change change;
    const GPtrArray *excused; /* paths that the user does without */
    const GArray *doomed_programs;
    const GPtrArray *named; /* the paths that the user adds */
};

static void drop_emptied_native_programs(struct db *writer)
{
    g_autoptr(GStringChunk) strings = g_string_chunk_new(1 << 12);
    g_autoptr(GArray) links = program_links(writer, 0, strings);
    EACH(const struct recorded_link, link, links) {
        g_autoptr(GArray) modules = program_module_set(writer, link->program);
        g_autoptr(GPtrArray) units =
            modules->len ? NULL : container_members(writer, link->output, strings);
        if (units && units->len)
            program_remove(writer, link->program);
    }
}

static bool is_gap_within(const struct container_gap *gap, const char *path)
{
    return !gap->is_excused && path_is_within(gap->path, path);
}

/* New, with its texts in `strings`. */
static GPtrArray *pending_within(struct db *db, const char *path, GStringChunk *strings)
{
    GPtrArray *paths = pending_paths(db, strings);
    for (guint i = paths->len; i-- > 0;)
        if (!path_is_within(paths->pdata[i], path))
            g_ptr_array_remove_index_fast(paths, i);
    return paths;
}

static void end_pending(struct db *writer, const GPtrArray *paths)
{
    EACH_POINTER(const char, path, paths)
        pending_end(writer, path);
}

static void excuse_gaps(struct db *writer, const char *path)
{
    g_autoptr(GStringChunk) strings = g_string_chunk_new(1 << 12);
    g_autoptr(GArray) gaps = container_gaps(writer, strings);
    EACH(const struct container_gap, gap, gaps)
        if (is_gap_within(gap, path))
            container_excuse_gap(writer, gap->path);
    g_autoptr(GPtrArray) pending = pending_within(writer, path, strings);
    end_pending(writer, pending);
    program_excuse_gaps(writer, path);
    machine_forget_assembled(writer, path);
}

static bool has_gaps_within(struct db *reader, const char *path)
{
    g_autoptr(GStringChunk) strings = g_string_chunk_new(1 << 12);
    g_autoptr(GArray) gaps = container_gaps(reader, strings);
    EACH(const struct container_gap, gap, gaps)
        if (is_gap_within(gap, path))
            return true;
    g_autoptr(GPtrArray) pending = pending_within(reader, path, strings);
    return pending->len || program_has_gaps_within(reader, path);
}

/* A database or a folder is stored file by file. `mark` is pending_begin() or pending_end(). */
static void mark_collections(struct db *writer, const struct gathering *found,
                             void (*mark)(struct db *writer, const char *path))
{
    EACH_POINTER(const struct container, container, found->containers)
        if (container->kind == CONTAINER_DATABASE)
            mark(writer, container->path);
    EACH_POINTER(const char, folder, found->folders)
        mark(writer, folder);
}

static bool settle(struct store *store, struct settlement what, struct ingest_report *report,
                   GError **error)
{
    guint removed = 0;
    struct db *writer = store_write_begin(store);
    if (what.doomed)
        EACH(const gint64, module, what.doomed)
            removed += module_remove(writer, *module);
    if (what.found)
        EACH_POINTER(const struct container, container, what.found->containers)
            if (!container->is_settled || container->kind != CONTAINER_LINKED)
                removed += container_settle(writer, store_folder(store), container);
    if (what.found)
        mark_collections(writer, what.found, pending_end);
    if (what.named)
        end_pending(writer, what.named);
    if (what.excused)
        EACH_POINTER(const char, path, what.excused)
            excuse_gaps(writer, path);
    if (what.doomed_programs)
        EACH(const gint64, program, what.doomed_programs)
            program_remove(writer, *program);
    if (removed) {
        drop_emptied_native_programs(writer);
        container_drop_empty(writer);
    }
    if (what.doomed_programs)
        programs_drop_vanished(writer);
    if (what.found && what.program)
        record_program(writer, what.program, what.change, what.found->inputs);
    bool stored = store_write_end(store, error);
    report->removed += stored ? removed : 0;
    return stored;
}

/* Stores what must be there if the batch is interrupted. */
static bool prepare(struct store *store, struct settlement what, GError **error)
{
    if (!what.found->inputs->len)
        return true;
    g_autoptr(GStringChunk) strings = g_string_chunk_new(256);
    struct db *writer = store_write_begin(store);
    /* The first files tell where the index is at home, and so how a later move changes their paths.
     */
    if (!home_load(writer, strings))
        home_save(writer, store_folder(store));
    mark_collections(writer, what.found, pending_begin);
    if (what.named && what.named->len > 1) /* a single file is stored whole or not at all */
        EACH_POINTER(const char, path, what.named)
            pending_begin(writer, path);
    return store_write_end(store, error);
}

static bool run(struct ingest *ingest, struct settlement what, const struct job *job,
                struct ingest_report *report, GError **error)
{
    struct native_reading *machine_code = what.found ? what.found->machine_code : NULL;
    store_pin(ingest->store);
    bool is_read = !what.found || (prepare(ingest->store, what, error) &&
                                   batch_run(ingest, what.found->inputs, job, report, error));
    bool stored = is_read && settle(ingest->store, what, report, error) &&
                  (!machine_code || native_reading_finish(machine_code, error));
    store_unpin(ingest->store);
    return stored;
}

bool ingest_add(struct ingest *ingest, const GPtrArray *paths, const char *program,
                enum program_change change, bool searches_native, const struct job *job,
                struct ingest_report *report, GError **error)
{
    struct db *reader = store_read_begin(ingest->store, error);
    if (!reader)
        return false;
    g_autoptr(gathering) found = gathering_new(store_folder(ingest->store), reader, report);
    found->ingest = ingest;
    found->job = job;
    g_autoptr(native_reading) machine_code = found->machine_code =
        job && job->skips_machine_code ? NULL : native_reading_new(ingest, job);
    found->searches_native = searches_native;
    EACH_POINTER(const char, path, paths)
        gather_path(found, path);
    return store_read_finish(ingest->store, reader, error) &&
           run(ingest,
               (struct settlement){found, .program = program, .change = change, .named = paths},
               job, report, error);
}

static void view_clear(struct view *view)
{
    g_array_unref(view->modules);
    g_string_chunk_free(view->strings);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(view, view_clear)

/* After success, the reader is the caller's to give back. */
static bool view_open(struct view *view, struct store *store, const char *program, GError **error)
{
    *view = (struct view){store_read_begin(store, error), 0, ARRAY_OF(struct module),
                          g_string_chunk_new(1 << 16)};
    if (!view->reader)
        return false;
    if (!program_require(view->reader, program, &view->program, error)) {
        store_read_end(store, view->reader);
        return false;
    }
    module_list(view->reader, view->program, view->strings, view->modules);
    return true;
}

/* Appends the modules that `path` is, holds or is the source of; false when there are none. */
static bool select_within(const struct view *view, const char *path, GArray *selected)
{
    g_autoptr(GArray) held = container_modules_within(view->reader, path);
    g_autoptr(GArray) compiled = recipe_modules_within(view->reader, path);
    guint before = selected->len;
    EACH(const struct module, module, view->modules) {
        bool is_part = g_str_has_prefix(module->path, path) && module->path[strlen(path)] == '(' &&
                       g_str_has_suffix(module->path, ")");
        if (is_part || path_is_within(module->path, path) || id_set_has(held, module->id) ||
            id_set_has(compiled, module->id))
            g_array_append_val(selected, module->id);
    }
    return selected->len > before;
}

static bool has_trouble(const GArray *troubles, const char *path)
{
    EACH(const struct trouble, trouble, troubles)
        if (trouble_is_within(trouble, path))
            return true;
    return false;
}

bool ingest_remove(struct ingest *ingest, const GPtrArray *paths, const char *program,
                   struct ingest_report *report, GError **error)
{
    const char *unknown = NULL;
    g_autoptr(GArray) troubles = trouble_list(store_folder(ingest->store));
    g_auto(view) now;
    if (!view_open(&now, ingest->store, program, error))
        return false;
    g_autoptr(GArray) doomed = id_set_new();
    EACH_POINTER(const char, path, paths)
        if (!unknown && !select_within(&now, path, doomed) && !has_trouble(troubles, path) &&
            !has_gaps_within(now.reader, path))
            unknown = path;
    if (!store_read_finish(ingest->store, now.reader, error))
        return false;
    if (unknown)
        return fail(error, ERROR_NOT_FOUND, "%s is not a module of this %s, so nothing was removed",
                    unknown, program ? "program" : "index");
    g_autoptr(GPtrArray) excused = g_ptr_array_new();
    g_ptr_array_extend(excused, (GPtrArray *)paths, NULL, NULL);
    EACH_POINTER(const char, path, paths)
        EACH(const struct trouble, trouble, troubles) {
            if (!trouble_is_within(trouble, path))
                continue;
            trouble_end(trouble);
            g_ptr_array_add(excused, trouble->output ? trouble->output : trouble->path);
        }
    return run(ingest, (struct settlement){.doomed = doomed, .excused = excused}, NULL, report,
               error);
}

static bool seal_commands(struct store *store, GError **error)
{
    commands_seal_all(store_write_begin(store));
    return store_write_end(store, error);
}

bool ingest_refresh(struct ingest *ingest, struct refresh_request wish, const struct job *job,
                    struct ingest_report *report, GError **error)
{
    const char *program = wish.program;
    if (!find_lost_tree(ingest->store, wish.folder, &report->moved, error) ||
        (wish.trusts && !seal_commands(ingest->store, error)))
        return false;
    g_auto(view) now;
    if (!view_open(&now, ingest->store, program, error))
        return false;
    g_autoptr(gathering) found = gathering_new(store_folder(ingest->store), now.reader, report);
    found->ingest = ingest;
    found->job = job;
    g_autoptr(native_reading) machine_code = found->machine_code = native_reading_new(ingest, job);
    g_autoptr(GArray) doomed = id_set_new(), programs = ARRAY_OF(gint64);
    refresh_plan(&now, found, doomed, programs);
    if (!program)
        refresh_end_troubles(store_folder(ingest->store));
    return store_read_finish(ingest->store, now.reader, error) &&
           run(ingest, (struct settlement){found, .doomed = doomed, .doomed_programs = programs},
               job, report, error);
}
