#include "daemon/scan/task.h"

#include "daemon/ir/format.h"
#include "daemon/ir/load.h"
#include "daemon/scan/scan.h"
#include "store/bitcode.h"

static struct scan_memory *memory_for(guint64 batch)
{
    static struct scan_memory memory;
    static guint64 current_batch;
    if (memory.sent && batch == current_batch)
        return &memory;
    if (memory.sent)
        scan_memory_clear(&memory);
    scan_memory_init(&memory);
    current_batch = batch;
    return &memory;
}

static GVariant *scan_file_task(GVariant *request, GError **error)
{
    guint64 batch;
    const char *index, *path, *known_content;
    g_variant_get(request, "(t&s&s&s)", &batch, &index, &path, &known_content);
    task_limit_memory();
    g_autoptr(GBytes) input = ir_read_input(path, error);
    if (!input)
        return NULL;
    g_autoptr(module_facts) facts = g_new0(struct module_facts, 1);
    facts->content = bitcode_content_name(input);
    if (bitcode_came_from(known_content, facts->content))
        return g_variant_new("()");

    g_autoptr(ir_context) context = ir_context_new();
    struct ir_loaded loaded;
    if (!ir_load(context, input, &loaded, error))
        return NULL;
    facts->warning = loaded.warning;
    g_autoptr(GBytes) bitcode =
        loaded.rewritten ? ir_write_bitcode(loaded.module) : g_bytes_ref(input);
    if (loaded.rewritten) {
        g_autofree char *of_input = facts->content, *of_bitcode = bitcode_content_name(bitcode);
        facts->content = g_strconcat(of_input, of_bitcode, NULL);
    }
    facts->bitcode_size = g_bytes_get_size(bitcode);
    g_autofree char *folder = g_path_get_dirname(path);
    scan_module(loaded.module, folder, memory_for(batch), facts);
    if (!bitcode_keep(index, facts->content, bitcode, error))
        return NULL;
    return module_facts_encode(facts);
}

const struct task scan_tasks[] = {{SCAN_TASK, scan_file_task}, {0}};
