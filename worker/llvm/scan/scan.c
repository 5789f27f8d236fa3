#include "worker/llvm/scan/scan.h"

#include <string.h>

#include "worker/llvm/scan/discover.h"

struct source_file *scan_file_unheld(struct scan *scan, di_node file)
{
    gpointer known = NULL;
    if (!file || g_hash_table_lookup_extended(scan->files, file, NULL, &known))
        return known;
    unsigned name_length, directory_length;
    const char *name = LLVMDIFileGetFilename(file, &name_length);
    const char *directory = LLVMDIFileGetDirectory(file, &directory_length);
    struct source_file *found = NULL;
    if (name_length && strcmp(name, "<unknown>") != 0) { /* rustc's word for no file */
        found = GRAPH_NEW(scan->graph, struct source_file, 1);
        *found = (struct source_file){directory_length ? directory : "", .name = name};
    }
    g_hash_table_insert(scan->files, file, found);
    return found;
}

struct source_file *scan_file(struct scan *scan, di_node file)
{
    return builder_hold_file(&scan->builder, scan_file_unheld(scan, file));
}

void scan_open(struct scan *scan, LLVMModuleRef module, const char *folder,
               struct batch_memory *memory)
{
    *scan = (struct scan){
        .context = LLVMGetModuleContext(module),
        .module = module,
        .layout = LLVMGetModuleDataLayout(module),
        .graph = graph_new(),
        .files = id_table_new(NULL),
        .nodes = id_table_new(NULL),
        .scopes = id_table_new(NULL),
        .pending = g_ptr_array_new(),
        .members_being_read = g_array_new(false, false, sizeof(struct node_member)),
        .functions = g_ptr_array_new(),
        .variables = g_ptr_array_new(),
        .template_values = g_ptr_array_new(),
        .bindings = ARRAY_OF(struct binding),
        .expressions = id_table_new(NULL),
        .ir_structs = id_table_new(NULL),
        .ir_struct_list = g_ptr_array_new(),
        .seen_constants = id_table_new(NULL),
        .fixed_objects = id_table_new(NULL),
    };
    scan->graph->scalars = scalar_rules_for(LLVMGetTarget(module), LLVMPointerSize(scan->layout));
    builder_init(&scan->builder, scan->graph, folder, memory);
}

void scan_close(struct scan *scan)
{
    GHashTable *tables[] = {scan->files,        scan->nodes,      scan->scopes,
                            scan->expressions,  scan->ir_structs, scan->seen_constants,
                            scan->fixed_objects};
    GPtrArray *lists[] = {scan->pending, scan->functions, scan->variables, scan->template_values,
                          scan->ir_struct_list};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        g_hash_table_unref(tables[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        g_ptr_array_unref(lists[i]);
    g_array_unref(scan->members_being_read);
    g_array_unref(scan->bindings);
    builder_clear(&scan->builder);
    graph_free(scan->graph);
}
