#include "daemon/link/live.h"

#include <string.h>

#include "common/error.h"
#include "common/task/call.h"
#include "daemon/link/build.h"
#include "daemon/link/hints.h"
#include "model/content.h"
#include "model/name.h"

/* Beyond so many modules, and a third of them, linking on all cores is quicker than patching on
 * one. */
enum { FEW_MODULES = 32 };

struct live_link {
    struct worker *worker;
    struct plan *plan; /* of the worker's program; NULL without one */
};

struct patch {
    const struct plan *before, *now;
    bool *is_changed, *is_replaced; /* for each module */
    GArray *expected;
};

struct live_link *live_new(void)
{
    return g_memdup2(&(struct live_link){worker_new(), NULL}, sizeof(struct live_link));
}

static void forget(struct live_link *live)
{
    worker_stop(live->worker);
    g_clear_pointer(&live->plan, plan_free);
}

void live_free(struct live_link *live)
{
    forget(live);
    worker_free(live->worker);
    g_free(live);
}

static bool has_changed(const struct patch *patch, guint position)
{
    g_autoptr(GString) before = g_string_new(NULL), now = g_string_new(NULL);
    plan_describe_part(patch->before, position, false, before);
    plan_describe_part(patch->now, position, false, now);
    return !g_string_equal(before, now);
}

/* The definition that a link takes, or NULL. */
static const struct mention *definition_of(const struct symbol *symbol)
{
    return symbol && !symbol->winner->idle && strength_in_ir(symbol->winner) != STRENGTH_DECLARED
               ? symbol->winner
               : NULL;
}

static bool is_one_of_equal_copies(const struct mention *mention)
{
    enum symbol_linkage linkage = mention->record->linkage;
    return linkage == LINKAGE_LINKONCE_ODR || linkage == LINKAGE_WEAK_ODR ||
           linkage == LINKAGE_AVAILABLE_EXTERNALLY;
}

/* What a link makes of all the mentions together, and a declaration that stays would keep. */
static guint merged_traits(const struct symbol *symbol)
{
    guint traits = symbol->winner->record->linkage == LINKAGE_EXTERN_WEAK;
    EACH_MENTION(mention, symbol)
        traits |= mention->record->visibility == VISIBILITY_DEFAULT
                      ? 0
                      : 2U << mention->record->visibility;
    return traits;
}

/* The compare functions return a new obstacle, or NULL. A template's instance may move between two
 * modules, which are then both replaced. */
static char *compare_symbol(struct patch *patch, const char *name)
{
    const struct symbol *before = symbol_table_find(patch->before->symbols, name),
                        *now = symbol_table_find(patch->now->symbols, name);
    const struct mention *was = definition_of(before), *is = definition_of(now);
    bool has_rivals = before && now && (before->first->next || now->first->next);
    bool moves = was && is && was->module != is->module;
    if ((has_rivals && merged_traits(before) != merged_traits(now)) ||
        (moves && !(is_one_of_equal_copies(was) && is_one_of_equal_copies(is)))) {
        g_autofree char *readable = demangle(name, false);
        return g_strdup_printf(moves ? "another definition of %s wins now"
                                     : "%s is declared in another way now",
                               readable);
    }
    if (was && (moves || !is))
        patch->is_replaced[was->module] = true;
    if (is && (moves || !was))
        patch->is_replaced[is->module] = true;
    if (is && mention_strength(is) >= STRENGTH_LINKONCE)
        g_array_append_vals(patch->expected, &(struct text_item){name}, 1);
    return NULL;
}

static char *compare_symbols(struct patch *patch, const struct plan *plan, guint position)
{
    const struct pack *pack = &g_array_index(plan->symbols->packs, struct pack, position);
    char *obstacle = NULL;
    EACH_PACKED(struct symbol_record, record, pack, SYMBOL_RECORDS)
        if (!obstacle && record->linkage != LINKAGE_INTERNAL && pack_text(pack, record->name))
            obstacle = compare_symbol(patch, pack_text(pack, record->name));
    return obstacle;
}

static char *compare_plans(struct patch *patch)
{
    guint count = patch->now->modules->len;
    char *obstacle =
        count == patch->before->modules->len ? NULL : g_strdup("modules have come or gone");
    for (guint i = 0; !obstacle && i < count; i++) {
        const struct module *before = plan_module(patch->before, i),
                            *now = plan_module(patch->now, i);
        if (!g_str_equal(before->path, now->path))
            return g_strdup("modules have come, gone or moved");
        if (g_strcmp0(before->triple, now->triple) ||
            g_strcmp0(before->data_layout, now->data_layout))
            return g_strdup_printf("%s is for another target now", now->path);
        if (!has_changed(patch, i))
            continue;
        patch->is_changed[i] = patch->is_replaced[i] = true;
        obstacle = compare_symbols(patch, patch->before, i);
        obstacle = obstacle ? obstacle : compare_symbols(patch, patch->now, i);
    }
    return obstacle;
}

/* The later modules are there already, and must not get a body that a link in order would have
 * passed over. */
static struct link_part part_for_patch(const struct plan *plan, guint position)
{
    struct link_part part = *plan_part(plan, position);
    part.hints = g_array_copy(part.hints);
    const struct pack *pack = &g_array_index(plan->symbols->packs, struct pack, position);
    EACH_PACKED(struct symbol_record, record, pack, SYMBOL_RECORDS) {
        enum strength strength = record_strength(record);
        bool may_be_idle = !(record->flags & SYMBOL_REFERENCED) &&
                           (strength == STRENGTH_LINKONCE || strength == STRENGTH_BORROWED);
        const struct symbol *symbol =
            may_be_idle && pack_text(pack, record->name)
                ? symbol_table_find(plan->symbols, pack_text(pack, record->name))
                : NULL;
        if (symbol && (symbol->winner->record != record || symbol->winner->idle))
            g_array_append_vals(part.hints,
                                &(struct link_hint){HINT_UNDEFINE, .symbol = symbol->name}, 1);
    }
    return part;
}

static void part_clear(gpointer part)
{
    g_array_unref(((struct link_part *)part)->hints);
}

static char *call(struct live_link *live, const struct plan *plan, struct patch_request request,
                  const struct job *job, char **obstacle, GError **error)
{
    g_autofree char *key = plan_patched_key(plan);
    request.folder = plan->folder;
    request.key = key;
    request.strip_debug = plan->manner.strip_debug;
    struct patch_reply reply;
    g_autoptr(message) answer =
        worker_call(live->worker, &patch_task, &request, &reply, WORKER_UNLIMITED, job, error);
    if (answer && reply.obstacle)
        *obstacle = g_strdup(reply.obstacle);
    return answer ? g_strdup(reply.path) : NULL;
}

static char *try_patch(struct live_link *live, const struct plan *plan, const struct job *job,
                       struct live_outcome *outcome)
{
    guint count = plan->modules->len, changed = 0;
    g_autofree bool *is_changed = g_new0(bool, count), *is_replaced = g_new0(bool, count);
    g_autoptr(GArray) expected = ARRAY_OF(struct text_item), parts = ARRAY_OF(struct link_part);
    g_array_set_clear_func(parts, part_clear);
    if ((outcome->obstacle =
             compare_plans(&(struct patch){live->plan, plan, is_changed, is_replaced, expected})))
        return NULL;
    for (guint i = 0; i < count; i++) {
        changed += is_changed[i];
        if (is_replaced[i]) {
            struct link_part part = part_for_patch(plan, i);
            g_array_append_val(parts, part);
        }
    }
    if (parts->len > MAX(FEW_MODULES, count / 3)) {
        outcome->obstacle = g_strdup("so many modules have changed that this is quicker");
        return NULL;
    }
    g_autoptr(GError) error = NULL;
    char *path = call(live, plan, (struct patch_request){.parts = parts, .expected = expected}, job,
                      &outcome->obstacle, &error);
    if (error)
        outcome->obstacle = g_strdup_printf("the patch failed: %.200s", error->message);
    if (path)
        outcome->patched = changed;
    return path;
}

/* The worker reads the finished program, since the process that links it keeps every run's copy of
 * each type. */
static char *link_anew(struct live_link *live, const struct plan *plan, const struct job *job,
                       struct live_outcome *outcome, GError **error)
{
    forget(live);
    g_autofree char *base = cache_find_sound(plan->folder, plan->key), *obstacle = NULL;
    if (!base && !(base = build_program(plan, PRIORITY_NORMAL, job, &outcome->runs_linked, error)))
        return NULL;
    g_autoptr(GArray) order = ARRAY_OF(struct text_item);
    EACH(const struct module, module, plan->modules)
        g_array_append_vals(order, &(struct text_item){module->path}, 1);
    return call(live, plan, (struct patch_request){base, .order = order}, job, &obstacle, error);
}

char *live_update(struct live_link *live, struct plan *plan, const struct job *job,
                  struct live_outcome *outcome, GError **error)
{
    *outcome = (struct live_outcome){UNKNOWN, NULL, 0};
    char *path = live->plan ? try_patch(live, plan, job, outcome) : NULL;
    path = path ? path : link_anew(live, plan, job, outcome, error);
    g_clear_pointer(&live->plan, plan_free);
    if (path)
        live->plan = g_atomic_rc_box_acquire(plan);
    else
        forget(live);
    return path;
}
