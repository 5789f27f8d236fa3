#include "daemon/ingest/causes.h"

#include <string.h>

#include "common/each.h"
#include "common/path.h"
#include "daemon/ingest/input.h"
#include "store/container.h"
#include "store/doubt.h"
#include "store/module.h"
#include "store/pending.h"
#include "store/program.h"
#include "toolchain/object.h"
#include "toolchain/trouble.h"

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

static void add_pending(struct account *account, enum look look)
{
    g_autoptr(GPtrArray) paths = pending_paths(account->reader, account->strings);
    const char *first = NULL;
    guint count = 0;
    EACH_POINTER(const char, path, paths) {
        g_autofree char *file = input_file(path);
        if ((look == LOOK_NEVER || !path_is_gone(file)) && !count++)
            first = path;
    }
    if (!first)
        return;
    g_autofree char *several = g_strdup_printf(
        "adding it and %u more has not finished; 'typelink add' them again", count - 1);
    add_cause(account, first,
              count > 1 ? several : "adding it has not finished; 'typelink add' it again");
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
    if (!account->program)
        add_pending(account, look);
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

GArray *causes_list(struct db *reader, const char *index, gint64 program, const GArray *verdicts,
                    enum look look)
{
    g_autoptr(GStringChunk) strings = g_string_chunk_new(1 << 12);
    g_autoptr(GArray) modules = program_module_set(reader, program);
    g_autoptr(GHashTable) files = g_hash_table_new(g_str_hash, g_str_equal),
                          troubled = g_hash_table_new(g_str_hash, g_str_equal);
    GArray *causes = notices_new();
    add_all(&(struct account){reader, program, modules, files, troubled, strings, causes}, index,
            verdicts, look);
    drop_repeats(causes);
    return causes;
}
