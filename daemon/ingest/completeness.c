#include "daemon/ingest/completeness.h"

#include <string.h>
#include <uv.h>

#include "common/each.h"
#include "common/path.h"
#include "daemon/ingest/input.h"
#include "daemon/ingest/link_product.h"
#include "daemon/ingest/move.h"
#include "daemon/ingest/product.h"
#include "store/container.h"
#include "store/doubt.h"
#include "store/module.h"
#include "store/program.h"
#include "toolchain/trouble.h"

/* A look that takes longer than this serves for so many times as long as it took. */
enum { QUICK_LOOK_MICROSECONDS = 2000, REUSE_FACTOR = 200 };

static const char *const state_messages[] = {
    [PRODUCT_GHOST] = "its source and its object are gone, but the index cannot be changed",
    [PRODUCT_OF_LOST_TREE] = "its whole tree is gone; run 'typelink refresh' where that is now, or "
                             "drop it with 'typelink remove'",
    [PRODUCT_LEFT_BEHIND] =
        "the build has gone on without it, with other headers or sources than it has seen; build "
        "it, run 'typelink refresh', or drop it with 'typelink remove'",
    [PRODUCT_CHANGED] = "its file has changed since it was added; run 'typelink refresh'",
    [PRODUCT_OF_NEW_SOURCES] = "it was built again after an edit that the index has not seen; run "
                               "'typelink refresh'",
    [PRODUCT_OF_NEW_COMMAND] = "it was built again without 'typelink cc', into other code; delete "
                               "it, and build it with 'typelink cc'",
    [PRODUCT_OF_NEW_LINK] = "it was linked again without 'typelink cc', and may have other inputs; "
                            "delete it, and build it with 'typelink cc'",
};

/* On a module, or else on the link of a program. */
struct product_verdict {
    gint64 module, program;
    enum product_state state;
};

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

/* The causes that concern the programs in view. */
struct account {
    struct db *reader;
    gint64 program;
    GArray *modules;      /* with a program, the set of its modules */
    GHashTable *files;    /* the programs' outputs and missing inputs */
    GHashTable *troubled; /* the files that a trouble explains */
    GStringChunk *strings;
    GArray *causes;
};

static void add_cause(struct account *account, const char *path, const char *message)
{
    if (!g_hash_table_contains(account->troubled, path))
        notice_add(account->causes, path, message);
}

static void add_module_cause(struct account *account, gint64 id, const char *message)
{
    struct module module;
    if ((!account->program || id_set_has(account->modules, id)) &&
        module_by_id(account->reader, id, account->strings, &module))
        add_cause(account, module.path, message);
}

static void add_verdict(struct account *account, const struct product_verdict *verdict,
                        const GArray *links)
{
    const char *message = state_messages[verdict->state];
    if (verdict->module)
        add_module_cause(account, verdict->module, message);
    else
        EACH(const struct recorded_link, link, links)
            if (link->program == verdict->program)
                add_cause(account, link->output, message);
}

static bool concerns(struct account *account, const struct trouble *trouble)
{
    struct module module;
    return !account->program || !trouble->output ||
           g_hash_table_contains(account->files, trouble->output) ||
           (module_by_path(account->reader, trouble->output, account->strings, &module) &&
            id_set_has(account->modules, module.id));
}

static void add_troubles(struct account *account, const GArray *troubles, enum look look)
{
    EACH(const struct trouble, trouble, troubles) {
        bool is_over =
            path_is_gone(trouble->path) && (!trouble->output || path_is_gone(trouble->output));
        if ((is_over && look != LOOK_NEVER) || !concerns(account, trouble))
            continue;
        notice_add(account->causes, trouble->path, trouble->message);
        g_hash_table_add(account->troubled, trouble->path);
        g_hash_table_add(account->troubled, trouble->output ? trouble->output : trouble->path);
    }
}

static void list_files(struct account *account, const GArray *links)
{
    EACH(const struct recorded_link, link, links) {
        g_hash_table_add(account->files, (char *)link->output);
        g_autoptr(GArray) inputs =
            program_missing_inputs(account->reader, link->program, account->strings);
        EACH(const struct missing_input, input, inputs)
            g_hash_table_add(account->files, (char *)input->path);
    }
}

static void add_gaps(struct account *account, const struct recorded_link *link)
{
    g_autoptr(GArray) inputs =
        program_missing_inputs(account->reader, link->program, account->strings);
    g_autofree char *message = g_strdup_printf(
        "it is linked into %s, but is not in the index; build and link with 'typelink cc', or do "
        "without it by 'typelink remove'",
        link->name);
    EACH(const struct missing_input, input, inputs)
        if (input->is_gap)
            add_cause(account, input->path, message);
}

static bool concerns_container(const struct account *account, const char *container)
{
    if (!account->program)
        return true;
    g_autoptr(GArray) held = container_modules_within(account->reader, container);
    EACH(const gint64, module, held)
        if (id_set_has(account->modules, *module))
            return true;
    return false;
}

static void add_container_gaps(struct account *account)
{
    g_autoptr(GArray) gaps = container_gaps(account->reader, account->strings);
    const char *container = NULL;
    bool concerns_us = false;
    EACH(const struct container_gap, gap, gaps) {
        if (g_strcmp0(container, gap->container) != 0)
            concerns_us = concerns_container(account, container = gap->container);
        if (concerns_us && !gap->is_excused)
            add_cause(account, gap->path, gap->message);
    }
}

static void add_all(struct account *account, const char *index, const GArray *verdicts,
                    enum look look)
{
    g_autoptr(GArray) troubles = trouble_list(index);
    g_autoptr(GArray) links = program_links(account->reader, account->program, account->strings);
    g_autoptr(GArray) doubts = doubt_list(account->reader, account->strings);
    if (account->program && troubles->len)
        list_files(account, links);
    add_troubles(account, troubles, look);
    add_container_gaps(account);
    EACH(const struct product_verdict, verdict, verdicts)
        add_verdict(account, verdict, links);
    EACH(const struct doubt, doubt, doubts)
        if (doubt->kind != DOUBT_MOVED || look != LOOK_NEVER)
            add_module_cause(account, doubt->module, doubt->message);
    EACH(const struct recorded_link, link, links)
        if (link->has_gaps && (look == LOOK_NEVER || !path_is_gone(link->output)))
            add_gaps(account, link);
}

static int compare_causes(gconstpointer left, gconstpointer right)
{
    const struct notice *a = left, *b = right;
    int order = strcmp(a->path, b->path);
    return order ? order : strcmp(a->message, b->message);
}

/* Twins, such as libtool makes, have the same trouble. */
static void drop_repeats(GArray *causes)
{
    g_array_sort(causes, compare_causes);
    for (guint i = causes->len; i-- > 1;)
        if (compare_causes(&g_array_index(causes, struct notice, i),
                           &g_array_index(causes, struct notice, i - 1)) == 0)
            g_array_remove_index(causes, i);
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
    g_autoptr(GStringChunk) strings = g_string_chunk_new(1 << 12);
    g_autoptr(GArray) modules = program_module_set(reader, number), causes = notices_new();
    g_autoptr(GHashTable) files = g_hash_table_new(g_str_hash, g_str_equal),
                          troubled = g_hash_table_new(g_str_hash, g_str_equal);
    add_all(&(struct account){reader, number, modules, files, troubled, strings, causes},
            store_folder(store), verdicts, look);
    drop_repeats(causes);
    return store_read_finish(store, reader, error) ? g_steal_pointer(&causes) : NULL;
}
