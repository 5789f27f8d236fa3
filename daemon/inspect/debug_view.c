#include "daemon/inspect/debug_view.h"

#include "daemon/ir/walk.h"

struct debug_view *debug_view_of_names(LLVMModuleRef module, const char *path)
{
    struct debug_view *view = g_new0(struct debug_view, 1);
    view->folder = g_path_get_dirname(path);
    scan_memory_init(&view->memory);
    view->scan = (struct scan){
        .context = LLVMGetModuleContext(module),
        .module = module,
        .layout = LLVMGetModuleDataLayout(module),
        .builder = LLVMCreateDIBuilder(module),
        .folder = view->folder,
        .memory = &view->memory,
        .allocations = g_ptr_array_new_with_free_func(g_free),
        .files = id_table_new(NULL),
        .nodes = id_table_new(NULL),
        .scopes = id_table_new(NULL),
        .records_by_name = id_table_new(NULL),
        .pending = g_ptr_array_new(),
        .types = g_ptr_array_new(),
        .functions = g_ptr_array_new(),
        .variables = g_ptr_array_new(),
        .items = id_set_new(),
    };
    pack_builder_init(&view->scan.shared, &shared_shape);
    return view;
}

struct debug_view *debug_view_new(LLVMModuleRef module, const char *path)
{
    struct debug_view *view = debug_view_of_names(module, path);
    struct scan *scan = &view->scan;
    g_autoptr(GPtrArray) units = di_units(module);
    EACH_POINTER(struct LLVMOpaqueValue, unit, units)
        source_visit(scan, unit);
    EACH_GLOBAL(global, module)
        source_visit(scan, debug_variable_of(global));
    EACH_FUNCTION(function, module)
        source_visit(scan, di_wrap(scan->context, LLVMGetSubprogram(function)));
    source_settle(scan);
    identity_assign(scan);
    return view;
}

void debug_view_free(struct debug_view *view)
{
    struct scan *scan = &view->scan;
    GHashTable *tables[] = {scan->files, scan->nodes, scan->scopes, scan->records_by_name};
    GPtrArray *lists[] = {scan->allocations, scan->pending, scan->types, scan->functions,
                          scan->variables};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        g_hash_table_unref(tables[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        g_ptr_array_unref(lists[i]);
    g_array_unref(scan->items);
    pack_builder_clear(&scan->shared);
    LLVMDisposeDIBuilder(scan->builder);
    scan_memory_clear(&view->memory);
    g_free(view->folder);
    g_free(view);
}

struct source_type *debug_view_definition(struct debug_view *view, hash_id key)
{
    EACH_POINTER(struct source_type, type, view->scan.types)
        if (type->key == key && type->flags & TYPE_DEFINED)
            return type;
    return NULL;
}

di_node debug_variable_of(LLVMValueRef global)
{
    g_autoptr(GPtrArray) expressions = di_global_expressions(global);
    return expressions->len ? di_part(expressions->pdata[0], DI_ENTITY) : NULL;
}
