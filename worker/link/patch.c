#include "worker/link/patch.h"

#include <unistd.h>

#include "common/each.h"
#include "common/error.h"
#include "common/limits.h"
#include "common/task/serve.h"
#include "model/name.h"
#include "worker/link/flags.h"
#include "worker/link/merge.h"
#include "worker/link/owners.h"
#include "worker/link/share.h"
#include "worker/llvm/ir/load.h"
#include "worker/llvm/ir/walk.h"

/* A context never frees metadata, types or constants, so each patch leaves some behind. */
enum { MOST_GROWTH_PERCENT = 25, LEAST_GROWTH_MEGABYTES = 48 };

static struct {
    LLVMModuleRef program;
    struct owners *owners;
    GHashTable *layouts; /* the set of the names and layouts of its records */
    gint64 first_size;   /* of this process, after the first patch */
} live;

static gint64 anonymous_bytes(void)
{
    g_autofree char *text = NULL;
    g_auto(GStrv) pages = g_file_get_contents("/proc/self/statm", &text, NULL, NULL)
                              ? g_strsplit(text, " ", 4)
                              : NULL;
    return pages && g_strv_length(pages) == 4
               ? (g_ascii_strtoll(pages[1], NULL, 10) - g_ascii_strtoll(pages[2], NULL, 10)) *
                     getpagesize()
               : 0;
}

static gpointer layout_key(const struct kept_record *record)
{
    return ID_KEY(id_add_number(record->name, record->layout));
}

/* Returns false if a module brings a new layout for a record that the rest of the program has. That
 * may have been the old module's definition, put in the place of others' declarations. */
static bool share_types(const GPtrArray *modules)
{
    g_autoptr(GPtrArray) all = g_ptr_array_copy((GPtrArray *)modules, NULL, NULL);
    g_autoptr(GArray) kept = ARRAY_OF(struct kept_record);
    g_autoptr(GHashTable) before = live.layouts, names = id_table_new(NULL);
    g_ptr_array_insert(all, 0, live.program);
    task_progress("sharing debug types", 0, 1);
    share_debug_types(all, kept);
    live.layouts = id_table_new(NULL);
    EACH(const struct kept_record, record, kept) {
        g_hash_table_add(live.layouts, layout_key(record));
        if (record->in_first)
            g_hash_table_add(names, ID_KEY(record->name));
        else if (g_hash_table_contains(names, ID_KEY(record->name)) &&
                 !g_hash_table_contains(before, layout_key(record)))
            return false;
    }
    return true;
}

static bool start(const struct patch_request *request, GError **error)
{
    task_progress("reading the program", 0, 1);
    live.program = ir_load_trusted(link_context(), request->base, error);
    if (!live.program)
        return false;
    live.owners = owners_new(live.program, request->order);
    owners_settle(live.owners);
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    return share_types(none);
}

static char *find_undefined(const GPtrArray *symbols)
{
    EACH_POINTER(const char, name, symbols) {
        LLVMValueRef symbol = ir_symbol_named(live.program, name);
        if (symbol && LLVMIsDeclaration(symbol) && ir_is_used(symbol, false)) {
            g_autofree char *readable = demangle(name, false);
            return g_strdup_printf("the definition of %s is gone, or lies in another module now",
                                   readable);
        }
    }
    return NULL;
}

/* These two return a new obstacle, or NULL. */
static char *load_modules(const struct patch_request *request, GPtrArray *modules)
{
    EACH(const struct link_part, part, request->parts) {
        g_autoptr(GError) error = NULL;
        LLVMModuleRef module = part_load(part, request->strip_debug, &error);
        if (!module)
            return g_strdup(error->message);
        if (!owners_know_flags(live.owners, module, part->module.path))
            return g_strdup_printf("%s is compiled with other options", part->module.path);
        owners_mark(module, part->module.path);
        g_ptr_array_add(modules, module);
    }
    return NULL;
}

static char *patch(const struct patch_request *request)
{
    gint64 growth = anonymous_bytes() - live.first_size;
    if (live.first_size && growth > MAX(live.first_size * MOST_GROWTH_PERCENT / 100,
                                        LEAST_GROWTH_MEGABYTES * MEGABYTE))
        return g_strdup("that gives back the memory which earlier edits have left behind");
    g_autoptr(GPtrArray) modules = g_ptr_array_new(),
                         needed = g_ptr_array_new_with_free_func(g_free);
    char *obstacle = load_modules(request, modules);
    if (obstacle)
        return obstacle;
    if (!owners_withdraw(live.owners, request->parts, needed))
        return g_strdup("other modules' code has come to use a static of a changed one");
    if (!share_types(modules))
        return g_strdup("a type that other modules share has changed");
    g_autoptr(GError) error = NULL;
    flags_relax(live.program);
    if (!merge_modules(live.program, modules, request->parts, &error))
        return g_strdup(error->message);
    flags_restore(live.program);
    owners_settle(live.owners);
    EACH(const struct text_item, symbol, request->expected)
        g_ptr_array_add(needed, g_strdup(symbol->text));
    return find_undefined(needed);
}

bool run_patch(const void *message, GError **error)
{
    const struct patch_request *request = message;
    if (request->base && !start(request, error))
        return false;
    g_autofree char *obstacle = !live.program ? g_strdup("the process that kept it had ended")
                                : request->parts->len ? patch(request)
                                                      : NULL;
    if (obstacle)
        return task_answer(&(struct patch_reply){.obstacle = obstacle});
    g_autofree char *path = program_store(live.program, request->folder, request->key, true, error);
    if (!live.first_size && request->parts->len)
        live.first_size = anonymous_bytes();
    return path && task_answer(&(struct patch_reply){path, NULL});
}
