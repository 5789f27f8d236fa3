#include "daemon/ingest/completeness.h"

#include <uv.h>

#include "common/each.h"
#include "daemon/ingest/causes.h"
#include "daemon/ingest/link_product.h"
#include "daemon/ingest/move.h"
#include "daemon/ingest/product.h"
#include "store/module.h"
#include "store/program.h"

/* A look that takes longer than this serves for so many times as long as it took. */
enum { QUICK_LOOK_MICROSECONDS = 2000, REUSE_FACTOR = 200 };

struct completeness {
    struct store *store;
    uv_mutex_t lock;
    bool has_settled;
    GArray *verdicts; /* of the last look; NULL before the first */
    guint64 generation;
    gint64 good_until;
};

struct completeness *completeness_new(struct store *store)
{
    struct completeness *completeness = g_new0(struct completeness, 1);
    completeness->store = store;
    uv_mutex_init(&completeness->lock);
    return completeness;
}

void completeness_free(struct completeness *completeness)
{
    uv_mutex_destroy(&completeness->lock);
    g_clear_pointer(&completeness->verdicts, g_array_unref);
    g_free(completeness);
}

bool completeness_settle_in(struct completeness *completeness)
{
    uv_mutex_lock(&completeness->lock);
    bool moved = !completeness->has_settled && follow_move(completeness->store);
    completeness->has_settled = true;
    uv_mutex_unlock(&completeness->lock);
    return moved;
}

static void judge_links(struct db *reader, GArray *verdicts)
{
    g_autoptr(GStringChunk) strings = g_string_chunk_new(1 << 12);
    g_autoptr(GArray) links = program_links(reader, 0, strings), stale = id_set_new();
    EACH(const struct product_verdict, verdict, verdicts)
        g_array_append_val(stale, verdict->module);
    id_set_normalize(stale);
    EACH(const struct recorded_link, link, links) {
        struct product_verdict verdict = {.program = link->program, .state = PRODUCT_OF_NEW_LINK};
        if (link_product_is_foreign(reader, link, stale))
            g_array_append_val(verdicts, verdict);
    }
}

/* Away from its home, an index misses its build's files for a harmless reason. */
static GArray *find_in(struct db *reader, const char *index)
{
    g_autoptr(GStringChunk) strings = g_string_chunk_new(1 << 16);
    g_autoptr(GArray) modules = tracked_modules(reader, strings);
    g_autoptr(GHashTable) times = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct product_survey survey = {.reader = reader, .times = times};
    EACH(const struct tracked_module, module, modules)
        if (module->origin == ORIGIN_LAUNCHER)
            survey.latest_build = MAX(survey.latest_build, module->product.modified);
    bool is_home = g_strcmp0(home_load(reader, strings), index) == 0;
    bool is_lost = tree_is_gone(modules);
    GArray *verdicts = ARRAY_OF(struct product_verdict);
    EACH(const struct tracked_module, module, modules) {
        struct product_verdict verdict = {module->id, .state = product_judge(&survey, module)};
        if (verdict.state == PRODUCT_GHOST && is_lost)
            verdict.state = PRODUCT_OF_LOST_TREE;
        if (verdict.state > (is_home ? PRODUCT_CURRENT : PRODUCT_LEFT_BEHIND))
            g_array_append_val(verdicts, verdict);
    }
    judge_links(reader, verdicts);
    return verdicts;
}

static bool has_ghost(const GArray *verdicts)
{
    EACH(const struct product_verdict, verdict, verdicts)
        if (verdict->state == PRODUCT_GHOST)
            return true;
    return false;
}

/* It looks again while it holds the writer, since a build may have made the module anew. */
static bool remove_ghosts(struct store *store)
{
    struct db *writer = store_write_begin(store);
    g_autoptr(GArray) verdicts = find_in(writer, store_folder(store));
    EACH(const struct product_verdict, verdict, verdicts)
        if (verdict->state == PRODUCT_GHOST)
            module_withdraw(writer, verdict->module);
    programs_drop_vanished(writer);
    return store_write_end(store, NULL);
}

/* Needs the lock. */
static bool look_at_files(struct completeness *completeness, GError **error)
{
    struct store *store = completeness->store;
    gint64 start = g_get_monotonic_time();
    completeness->good_until = 0;
    completeness->generation = store_generation(store);
    struct db *reader = store_read_begin(store, error);
    if (!reader)
        return false;
    g_clear_pointer(&completeness->verdicts, g_array_unref);
    completeness->verdicts = find_in(reader, store_folder(store));
    if (!store_read_finish(store, reader, error))
        return false;
    gint64 cost = g_get_monotonic_time() - start;
    completeness->good_until = cost > QUICK_LOOK_MICROSECONDS ? start + REUSE_FACTOR * cost : 0;
    return true;
}

/* New. Findings about modules that have left since do no harm. */
static GArray *current_verdicts(struct completeness *completeness, enum look look, bool *changed,
                                GError **error)
{
    if (look == LOOK_NEVER)
        return ARRAY_OF(struct product_verdict);
    uv_mutex_lock(&completeness->lock);
    bool is_recent = look == LOOK_LATELY && g_get_monotonic_time() < completeness->good_until &&
                     completeness->generation == store_generation(completeness->store);
    GArray *verdicts = is_recent || look_at_files(completeness, error)
                           ? g_array_ref(completeness->verdicts)
                           : NULL;
    uv_mutex_unlock(&completeness->lock);
    if (verdicts && !is_recent && has_ghost(verdicts) && remove_ghosts(completeness->store))
        *changed = true;
    return verdicts;
}

GArray *completeness_causes(struct completeness *completeness, const char *program, enum look look,
                            bool *changed, GError **error)
{
    struct store *store = completeness->store;
    g_autoptr(GArray) verdicts = current_verdicts(completeness, look, changed, error);
    struct db *reader = verdicts ? store_read_begin(store, error) : NULL;
    if (!reader)
        return NULL;
    gint64 number;
    if (!program_require(reader, program, &number, error)) {
        store_read_end(store, reader);
        return NULL;
    }
    g_autoptr(GArray) causes = causes_list(reader, store_folder(store), number, verdicts, look);
    return store_read_finish(store, reader, error) ? g_steal_pointer(&causes) : NULL;
}
