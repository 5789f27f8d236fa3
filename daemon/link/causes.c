#include "daemon/link/causes.h"

#include <string.h>

#include "common/error.h"
#include "common/task/call.h"
#include "model/name.h"
#include "model/tasks.h"

enum { MOST_NAMED_MODULES = 3 };

/* Appends a line for each distinct value, with the modules that have it, and returns how many.
 * `values` has one for each module; an empty one agrees with all. */
static guint list_values(GString *text, const struct plan *plan, const char *const *values)
{
    g_autoptr(GHashTable) listed = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint first = 0; first < plan->modules->len; first++) {
        if (!*values[first] || !g_hash_table_add(listed, (char *)values[first]))
            continue;
        g_string_append_printf(text, "\n  %s", values[first]);
        guint count = 0;
        for (guint i = first; i < plan->modules->len; i++)
            if (strcmp(values[i], values[first]) == 0 && count++ < MOST_NAMED_MODULES)
                g_string_append_printf(text, "%s %s", count == 1 ? " in" : ",",
                                       plan_module(plan, i)->path);
        if (count > MOST_NAMED_MODULES)
            g_string_append_printf(text, " and %u more", count - MOST_NAMED_MODULES);
    }
    return g_hash_table_size(listed);
}

/* New: the triple without its vendor, and without the version of an Apple system. */
static char *essential_triple(const char *triple)
{
    g_auto(GStrv) parts = g_strsplit(triple, "-", 3);
    if (g_strv_length(parts) < 3 || strcmp(parts[1], "linux") == 0)
        return g_strdup(triple);
    if (strcmp(parts[1], "apple") == 0)
        parts[2][strcspn(parts[2], "0123456789")] = '\0';
    return g_strconcat(parts[0], "-", parts[2], NULL);
}

static bool check_targets(const struct plan *plan, GError **error)
{
    g_autoptr(GPtrArray) triples = g_ptr_array_new(), layouts = g_ptr_array_new();
    g_autoptr(GHashTable) targets = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    EACH(const struct module, module, plan->modules) {
        g_ptr_array_add(triples, (char *)(module->triple ? module->triple : ""));
        g_ptr_array_add(layouts, (char *)(module->data_layout ? module->data_layout : ""));
        if (module->triple && *module->triple)
            g_hash_table_add(targets, essential_triple(module->triple));
    }
    bool mixed = g_hash_table_size(targets) > 1;
    g_autoptr(GString) text = g_string_new(NULL);
    return list_values(text, plan, (const char *const *)(mixed ? triples : layouts)->pdata) < 2 ||
           fail(error, ERROR_LINK,
                "the modules have different %s:%s\nCompile them for one target, or keep them apart "
                "with 'typelink program set'",
                mixed ? "target triples" : "data layouts", text->str);
}

static void duplicate_clear(void *element)
{
    struct duplicate *duplicate = element;
    g_free(duplicate->symbol);
    g_ptr_array_unref(duplicate->modules);
}

static int compare_duplicates(const void *a, const void *b)
{
    return strcmp(((const struct duplicate *)a)->symbol, ((const struct duplicate *)b)->symbol);
}

/* `refused` is a symbol that LLVM would not link twice, or NULL. */
static GArray *find_duplicates(const struct plan *plan, const char *refused)
{
    GArray *duplicates = ARRAY_OF(struct duplicate);
    g_array_set_clear_func(duplicates, duplicate_clear);
    EACH(const struct symbol, symbol, plan->symbols->symbols) {
        if (!symbol_is_duplicate(symbol) &&
            !(symbol->first->next && g_strcmp0(symbol->name, refused) == 0))
            continue;
        struct duplicate found = {g_strdup(symbol->name), g_ptr_array_new_with_free_func(g_free)};
        EACH_MENTION(mention, symbol)
            if (mention_strength(mention) == STRENGTH_STRONG)
                g_ptr_array_add(found.modules, g_strdup(plan_module(plan, mention->module)->path));
        g_array_append_val(duplicates, found);
    }
    g_array_sort(duplicates, compare_duplicates);
    return duplicates;
}

static bool check_duplicates(const struct plan *plan, const char *refused, GArray **duplicates,
                             GError **error)
{
    g_autoptr(GArray) found = find_duplicates(plan, refused);
    guint count = found->len;
    if (!count)
        return true;
    g_autoptr(GString) text = g_string_new(NULL);
    EACH(const struct duplicate, duplicate, found) {
        g_autofree char *name = demangle(duplicate->symbol, true);
        g_string_append_printf(text, "\n  %s in ", name);
        EACH_POINTER(const char, path, duplicate->modules)
            g_string_append_printf(text, "%s%s", path == *duplicate->modules->pdata ? "" : ", ",
                                   path);
    }
    *duplicates = g_steal_pointer(&found);
    return fail(error, ERROR_LINK,
                "%u duplicate symbol%s defined in more than one module:%s\nIf these modules belong "
                "to different executables, name each with 'typelink program set' and use --program",
                count, count == 1 ? " is" : "s are", text->str);
}

bool causes_check(const struct plan *plan, GArray **duplicates, GError **error)
{
    if (!plan->modules->len && plan->native->len)
        return fail(
            error, ERROR_LINK,
            "all the modules are native, and only bitcode can be linked; build with 'typelink cc'");
    if (!plan->modules->len)
        return fail(error, ERROR_LINK, "there are no modules to link; see 'typelink add --help'");
    return check_targets(plan, error) && check_duplicates(plan, NULL, duplicates, error);
}

static bool check_flag(const struct plan *plan, const char *flag, const struct job *job,
                       GError **error)
{
    g_autoptr(worker) reader = worker_new();
    struct text_list reply;
    g_autoptr(message) answer =
        worker_call(reader, &flag_task, &(struct flag_request){flag, plan->parts}, &reply,
                    WORKER_UNLIMITED, job, NULL);
    if (!answer)
        return job_continues(job, error);
    g_autoptr(GPtrArray) values = text_item_strings(reply.texts);
    g_autoptr(GString) text = g_string_new(NULL);
    return list_values(text, plan, (const char *const *)values->pdata) < 2 ||
           fail(error, ERROR_LINK,
                "the modules disagree on the module flag '%s':%s\nCompile them with the same "
                "options",
                flag, text->str);
}

/* New: what stands between `opening`, which ends with a quote, and the next quote; or NULL. */
static char *quoted_after(const char *message, const char *opening)
{
    const char *found = strstr(message, opening);
    if (!found)
        return NULL;
    found += strlen(opening);
    return g_strndup(found, strcspn(found, "'"));
}

/* A worker that dies is taken to have read a bad file, but these files were sound when added. */
static void explain_death(const struct plan *plan, GError **error)
{
    if (strstr((*error)->message, "IO failure")) {
        (*error)->code = ERROR_STORAGE;
        g_prefix_error(error, "cannot write in %s: ", plan->folder);
    } else {
        (*error)->code = ERROR_INTERNAL;
        g_prefix_error(error, "cannot link the program: ");
    }
}

void causes_explain(const struct plan *plan, const struct job *job, GArray **duplicates,
                    GError **error)
{
    if (error_code(*error) == ERROR_INPUT)
        explain_death(plan, error);
    if (error_code(*error) != ERROR_LINK)
        return;
    g_autofree char *flag = quoted_after((*error)->message, "module flags '");
    g_autofree char *symbol = quoted_after((*error)->message, "globals named '");
    GError *better = NULL;
    if ((!flag || check_flag(plan, flag, job, &better)) &&
        (!symbol || check_duplicates(plan, symbol, duplicates, &better)))
        return;
    g_clear_error(error);
    g_propagate_error(error, better);
}
