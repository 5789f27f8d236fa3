#include "daemon/inspect/tasks.h"

#include "daemon/ir/format.h"
#include "daemon/ir/load.h"
#include "daemon/ir/problem.h"
#include "daemon/worker/task.h"

static GVariant *verify_task(GVariant *request, GError **error)
{
    const char *path;
    gboolean trusted;
    g_variant_get(request, "(&sb)", &path, &trusted);
    if (!trusted)
        task_limit_memory();
    g_autoptr(GMappedFile) file = trusted ? g_mapped_file_new(path, false, error) : NULL;
    if (trusted && !file)
        return NULL;
    g_autoptr(GBytes) input = file ? g_mapped_file_get_bytes(file) : ir_read_input(path, error);
    if (!input)
        return NULL;
    g_autoptr(ir_context) context = ir_context_new();
    struct ir_loaded loaded;
    g_autoptr(GPtrArray) problems = ir_examine(context, input, &loaded);
    return problems_encode(problems);
}

const struct task inspect_tasks[] = {
    {VERIFY_TASK, verify_task},
    {CENSUS_TASK, census_task},
    {GLOBAL_TASK, global_task},
    {0},
};
