#include "daemon/link/plan.h"

#include <string.h>

#include "common/limits.h"
#include "model/tasks.h"
#include "store/bitcode.h"
#include "store/program.h"
#include "store/recipe.h"

/* Raise it whenever the same modules come to give other bytes. */
#define LINK_VERSION TYPELINK_VERSION "/1"

/* Up to this size, writing runs and reading them back costs more than a second core saves. */
#define ONE_RUN_SIZE (16 * MEGABYTE)

const struct module *plan_module(const struct plan *plan, guint position)
{
    return &g_array_index(plan->modules, struct module, position);
}

/* Larger runs leave fewer copies of each type for the last stage, and smaller ones less to redo
 * after an edit. The square root balances the two; rounding keeps it steady as the program grows.
 */
static gint64 largest_run(gint64 program_size)
{
    const char *chosen = g_getenv("TYPELINK_LINK_RUN_KB");
    gint64 kilobytes, megabytes = 1;
    if (chosen && g_ascii_string_to_signed(chosen, 10, 1, G_MAXINT32, &kilobytes, NULL))
        return kilobytes * 1024;
    if (program_size <= ONE_RUN_SIZE)
        return ONE_RUN_SIZE;
    while (megabytes * megabytes * MEGABYTE < program_size)
        megabytes *= 2;
    return megabytes * MEGABYTE;
}

/* The boundary before the module whose file name has the lowest hash. It stays where it is when
 * other modules change, come or go. Among equal names, the one nearest the middle. */
static guint boundary(const struct plan *plan, guint first, guint end)
{
    guint best = 0;
    hash_id lowest = 0;
    for (guint i = first + 1; i < end; i++) {
        hash_id rank = id_of_text(strrchr(plan_module(plan, i)->path, '/'));
        if (!best || rank < lowest || (rank == lowest && i + best < first + end)) {
            best = i;
            lowest = rank;
        }
    }
    return best;
}

static void cut_runs(struct plan *plan, guint first, guint end, gint64 largest)
{
    struct run run = {.first = first, .count = end - first};
    for (guint i = first; i < end; i++)
        run.size += plan_module(plan, i)->bitcode_size;
    if (run.size <= largest || run.count == 1) {
        g_array_append_val(plan->runs, run);
        return;
    }
    guint middle = boundary(plan, first, end);
    cut_runs(plan, first, middle, largest);
    cut_runs(plan, middle, end, largest);
}

static char *take_key(GString *description)
{
    g_autoptr(GBytes) bytes = g_string_free_to_bytes(description);
    return content_name(bytes);
}

static char *program_key(const struct plan *plan)
{
    GString *description = g_string_new(LINK_VERSION " program");
    EACH(const struct run, run, plan->runs) {
        g_string_append_c(description, '\n');
        for (guint i = run->first; i < run->first + run->count; i++)
            g_string_append(description, plan_module(plan, i)->content);
    }
    return take_key(description);
}

static char *run_key(const struct plan *plan, const struct run *run)
{
    GString *description = g_string_new(LINK_VERSION " run");
    for (guint i = run->first; i < run->first + run->count; i++) {
        g_string_append(description, plan_module(plan, i)->content);
        EACH(const struct link_hint, hint, g_array_index(plan->parts, struct link_part, i).hints)
            g_string_append_printf(description, " %d %zu:%s", hint->hint, strlen(hint->symbol),
                                   hint->symbol);
    }
    return take_key(description);
}

static bool clash(struct db *db, const struct module *a, const struct module *b)
{
    g_autoptr(GArray) pair =
        g_array_append_vals(g_array_append_vals(ARRAY_OF(struct module), a, 1), b, 1);
    g_autoptr(symbol_table) table = module_symbols(db, pair);
    EACH(const struct symbol, symbol, table->symbols)
        if (symbol_is_duplicate(symbol))
            return true;
    return false;
}

/* No link takes both objects of a source that was built twice, as by libtool or in two folders. */
static void drop_twins(struct db *db, GArray *modules)
{
    g_autoptr(GArray) repeated = recipe_modules_of_repeated_sources(db);
    g_autoptr(GHashTable) firsts = g_hash_table_new(g_str_hash, g_str_equal);
    guint kept = 0;
    EACH(const struct module, module, modules) {
        bool may_be_twin = module->source && id_set_has(repeated, module->id);
        const struct module *first =
            may_be_twin ? g_hash_table_lookup(firsts, module->source) : NULL;
        if (first && clash(db, first, module))
            continue;
        struct module *place = &g_array_index(modules, struct module, kept++);
        *place = *module;
        if (may_be_twin && !first)
            g_hash_table_insert(firsts, (char *)place->source, place);
    }
    g_array_set_size(modules, kept);
}

static void set_native_aside(struct plan *plan)
{
    guint kept = 0;
    EACH(const struct module, module, plan->modules) {
        if (module_is_native(module))
            g_ptr_array_add(plan->native, (char *)module->path);
        else
            g_array_index(plan->modules, struct module, kept++) = *module;
    }
    g_array_set_size(plan->modules, kept);
}

struct plan *plan_new(struct db *db, const char *index, const char *program, GError **error)
{
    gint64 number;
    if (!program_require(db, program, &number, error))
        return NULL;
    g_autoptr(plan) made = g_new0(struct plan, 1);
    made->index = g_strdup(index);
    made->folder = cache_folder(index, program);
    made->strings = g_string_chunk_new(1 << 16);
    made->modules = ARRAY_OF(struct module);
    made->native = g_ptr_array_new();
    made->runs = ARRAY_OF(struct run);
    module_list(db, number, made->strings, made->modules);
    set_native_aside(made);
    if (!number)
        drop_twins(db, made->modules);
    if (!db_check(db, error))
        return NULL;
    EACH(const struct module, module, made->modules)
        made->size += module->bitcode_size;
    cut_runs(made, 0, made->modules->len, largest_run(made->size));
    made->key = program_key(made);
    return g_steal_pointer(&made);
}

void plan_free(struct plan *plan)
{
    EACH(struct run, run, plan->runs)
        g_free(run->key);
    g_clear_pointer(&plan->symbols, symbol_table_free);
    g_clear_pointer(&plan->parts, g_array_unref);
    g_array_unref(plan->runs);
    g_ptr_array_unref(plan->native);
    g_array_unref(plan->modules);
    g_string_chunk_free(plan->strings);
    g_free(plan->key);
    g_free(plan->folder);
    g_free(plan->index);
    g_free(plan);
}

struct symbol_hint {
    const struct symbol_record *record;
    const char *symbol;
    guint module;
    enum hint hint;
};

static void hint(GArray *hints, const struct symbol *symbol, const struct mention *mention,
                 enum hint what)
{
    struct symbol_hint made = {mention->record, symbol->name, mention->module, what};
    g_array_append_val(hints, made);
}

/* In each module's own order, so that a run's key does not depend on the other runs' order. */
static int compare_hints(const void *first, const void *second)
{
    const struct symbol_hint *a = first, *b = second;
    return a->module != b->module ? COMPARE(a->module, b->module) : COMPARE(a->record, b->record);
}

/* Follows one symbol through a link of one module after another. */
static void find_hints(const struct symbol *symbol, GArray *hints)
{
    enum strength strongest = STRENGTH_DECLARED, so_far = STRENGTH_DECLARED;
    EACH_MENTION(mention, symbol)
        strongest = MAX(strongest, mention_strength(mention));
    bool wanted = false;
    EACH_MENTION(mention, symbol) {
        enum strength strength = mention_strength(mention);
        bool defined = strength != STRENGTH_DECLARED, on_demand = strength <= STRENGTH_LINKONCE;
        /* An earlier definition on demand may not have been linked, so this one may still be. */
        bool may_win = defined && so_far <= STRENGTH_LINKONCE;
        if (may_win && on_demand && wanted)
            hint(hints, symbol, mention, HINT_OFFER);
        if (!on_demand && so_far == STRENGTH_LINKONCE && mention->record->comdat)
            hint(hints, symbol, mention, HINT_PIN);
        if (defined && strength > so_far && strength < strongest)
            hint(hints, symbol, mention, HINT_OVERRIDDEN);
        wanted |= strength <= STRENGTH_BORROWED;
        so_far = MAX(so_far, strength);
    }
}

static void part_clear(gpointer part)
{
    g_array_unref(((struct link_part *)part)->hints);
}

bool plan_complete(struct plan *plan, struct db *db, GError **error)
{
    plan->symbols = module_symbols(db, plan->modules);
    g_autoptr(GArray) hints = ARRAY_OF(struct symbol_hint);
    EACH(const struct symbol, symbol, plan->symbols->symbols)
        find_hints(symbol, hints);
    g_array_sort(hints, compare_hints);
    plan->parts = ARRAY_OF(struct link_part);
    g_array_set_clear_func(plan->parts, part_clear);
    EACH(const struct module, module, plan->modules) {
        g_autofree char *kept = bitcode_path(plan->index, module->content);
        struct link_part part = {
            {module->path, g_string_chunk_insert(plan->strings, kept), module->content},
            .hints = ARRAY_OF(struct link_hint)};
        g_array_append_val(plan->parts, part);
    }
    EACH(const struct symbol_hint, hint, hints)
        g_array_append_vals(g_array_index(plan->parts, struct link_part, hint->module).hints,
                            &(struct link_hint){hint->hint, hint->symbol}, 1);
    EACH(struct run, run, plan->runs)
        run->key = run_key(plan, run);
    return db_check(db, error);
}

GArray *plan_parts(const struct plan *plan, const struct run *run)
{
    g_assert(plan->parts && run->first + run->count <= plan->parts->len);
    return g_array_append_vals(ARRAY_OF(struct link_part),
                               &g_array_index(plan->parts, struct link_part, run->first),
                               run->count);
}

GPtrArray *plan_keys(const struct plan *plan)
{
    GPtrArray *keys = g_ptr_array_new();
    if (plan->modules->len)
        g_ptr_array_add(keys, plan->key);
    EACH(const struct run, run, plan->runs)
        if (run->key && plan->runs->len > 1)
            g_ptr_array_add(keys, run->key);
    return keys;
}
