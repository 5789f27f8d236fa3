#include "worker/llvm/scan/scan.h"

#include <string.h>

#include "common/path.h"
#include "worker/llvm/scan/discover.h"

void scan_memory_init(struct scan_memory *memory)
{
    memory->sent = id_table_new(NULL);
    memory->paths = id_table_new(g_free);
}

void scan_memory_clear(struct scan_memory *memory)
{
    g_hash_table_unref(memory->sent);
    g_hash_table_unref(memory->paths);
}

void *scan_allocate(struct scan *scan, size_t size)
{
    void *memory = g_malloc0(size);
    g_ptr_array_add(scan->allocations, memory);
    return memory;
}

const char *scan_keep(struct scan *scan, char *taken)
{
    g_ptr_array_add(scan->allocations, taken);
    return taken;
}

bool scan_first_sending(struct scan *scan, hash_id id)
{
    return g_hash_table_add(scan->memory->sent, ID_KEY(id));
}

bool scan_hold(struct scan *scan, hash_id item)
{
    g_array_append_val(scan->items, item);
    return scan_first_sending(scan, item);
}

static const char *resolve_path(struct scan *scan, const char *directory, const char *name)
{
    hash_id spelling = id_add_text(id_of_text(directory), name);
    if (!g_path_is_absolute(directory))
        spelling = id_add_text(spelling, scan->folder);
    char *path = g_hash_table_lookup(scan->memory->paths, ID_KEY(spelling));
    if (!path) {
        g_autofree char *folder = g_canonicalize_filename(directory, scan->folder);
        path = path_resolve(folder, name);
        g_hash_table_insert(scan->memory->paths, ID_KEY(spelling), path);
    }
    return path;
}

struct source_file *scan_file(struct scan *scan, LLVMMetadataRef file)
{
    gpointer known = NULL;
    if (!file || g_hash_table_lookup_extended(scan->files, file, NULL, &known))
        return known;
    unsigned name_length, directory_length;
    const char *name = LLVMDIFileGetFilename(file, &name_length);
    const char *directory = LLVMDIFileGetDirectory(file, &directory_length);
    struct source_file *found = NULL;
    if (name_length && strcmp(name, "<unknown>") != 0) { /* rustc's word for no file */
        found = SCAN_NEW(scan, struct source_file, 1);
        found->path = resolve_path(scan, directory_length ? directory : "", name);
        found->id = id_add_text(ID_FILE, found->path);
        if (scan_hold(scan, found->id))
            pack_add(
                &scan->shared, SHARED_FILES,
                &(struct file_record){found->id, pack_add_text(&scan->shared, found->path), 0});
    }
    g_hash_table_insert(scan->files, file, found);
    return found;
}

void scan_open(struct scan *scan, LLVMModuleRef module, const char *folder,
               struct scan_memory *memory)
{
    *scan = (struct scan){
        .context = LLVMGetModuleContext(module),
        .module = module,
        .layout = LLVMGetModuleDataLayout(module),
        .folder = folder,
        .memory = memory,
        .allocations = g_ptr_array_new_with_free_func(g_free),
        .files = id_table_new(NULL),
        .nodes = id_table_new(NULL),
        .scopes = id_table_new(NULL),
        .pending = g_ptr_array_new(),
        .members_being_read = g_array_new(false, false, sizeof(struct source_member)),
        .types = g_ptr_array_new(),
        .functions = g_ptr_array_new(),
        .variables = g_ptr_array_new(),
        .bindings = ARRAY_OF(struct binding),
        .expressions = id_table_new(NULL),
        .records_by_name = id_table_new(NULL),
        .ir_structs = id_table_new(NULL),
        .ir_struct_list = g_ptr_array_new(),
        .seen_constants = id_table_new(NULL),
        .items = id_set_new(),
    };
    pack_builder_init(&scan->shared, &shared_shape);
}

void scan_close(struct scan *scan)
{
    GHashTable *tables[] = {scan->files,         scan->nodes,           scan->scopes,
                            scan->expressions,   scan->records_by_name, scan->ir_structs,
                            scan->seen_constants};
    GPtrArray *lists[] = {scan->allocations, scan->pending,   scan->types,
                          scan->functions,   scan->variables, scan->ir_struct_list};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        g_hash_table_unref(tables[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        g_ptr_array_unref(lists[i]);
    g_array_unref(scan->members_being_read);
    g_array_unref(scan->bindings);
    g_array_unref(scan->items);
    pack_builder_clear(&scan->shared);
}
