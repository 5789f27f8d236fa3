/* Prints what a worker would send for a module, as a seed for the facts target. */
#include <unistd.h>

#include "common/io.h"
#include "daemon/ir/format.h"
#include "daemon/ir/load.h"
#include "daemon/scan/scan.h"
#include "daemon/worker/frame.h"
#include "store/bitcode.h"

int main(int argc, char **argv)
{
    g_autoptr(GBytes) input = argc == 2 ? ir_read_input(argv[1], NULL) : NULL;
    g_autoptr(ir_context) context = ir_context_new();
    struct ir_loaded loaded;
    if (!input || !ir_load(context, input, &loaded, NULL))
        return 1;
    g_autoptr(module_facts) facts = g_new0(struct module_facts, 1);
    facts->content = bitcode_content_name(input);
    struct scan_memory memory;
    scan_memory_init(&memory);
    scan_module(loaded.module, "/", &memory, facts);
    scan_memory_clear(&memory);
    g_autoptr(GVariant) frame =
        g_variant_ref_sink(g_variant_new("(sv)", FRAME_RESULT, module_facts_encode(facts)));
    return !io_write_all(STDOUT_FILENO, g_variant_get_data(frame), g_variant_get_size(frame));
}
