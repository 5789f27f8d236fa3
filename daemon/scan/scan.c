#include "daemon/scan/scan.h"

#include <string.h>

#include "common/path.h"
#include "daemon/scan/discover.h"
#include "daemon/scan/identity.h"
#include "daemon/scan/ir_facts.h"
#include "daemon/scan/symbol_facts.h"
#include "daemon/scan/type_facts.h"
#include "daemon/scan/usage/usage.h"

void scan_memory_init(struct scan_memory *memory)
{
    memory->sent = id_table_new(NULL);
    memory->paths = id_table_new(g_free);
    memory->enumerators = enumerator_memory_new();
}

void scan_memory_clear(struct scan_memory *memory)
{
    g_hash_table_unref(memory->sent);
    g_hash_table_unref(memory->paths);
    enumerator_memory_free(memory->enumerators);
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

static char *valid_copy(const char *text)
{
    return text && *text ? g_utf8_make_valid(text, -1) : NULL;
}

static const char *language_of(const struct scan *scan, di_node unit)
{
    g_autofree char *language = di_printed_field(scan->context, unit, "language");
    if (!language)
        language = di_printed_field(scan->context, unit, "sourceLanguageName");
    if (!language)
        return "other";
    if (strstr(language, "_plus_plus"))
        return "c++";
    if (g_str_has_suffix(language, "_Rust"))
        return "rust";
    const char *last = strrchr(language, '_');
    return last && last[1] == 'C' && !g_ascii_isalpha(last[2]) ? "c" : "other";
}

static char *first_identification(LLVMModuleRef module)
{
    g_autoptr(GPtrArray) entries = di_named(module, "llvm.ident");
    return entries->len ? valid_copy(di_string(di_element(entries->pdata[0], 0))) : NULL;
}

static void describe(struct scan *scan, struct module_facts *facts)
{
    g_autoptr(GPtrArray) units = di_units(scan->module);
    di_node unit = units->len ? units->pdata[0] : NULL;
    g_autofree char *emission = di_printed_field(scan->context, unit, "emissionKind");
    const struct source_file *file = unit ? scan_file(scan, LLVMDIScopeGetFile(unit)) : NULL;
    facts->source =
        valid_copy(file ? file->path : LLVMGetSourceFileName(scan->module, &(size_t){0}));
    facts->producer =
        unit ? valid_copy(di_text(unit, DI_PRODUCER)) : first_identification(scan->module);
    facts->triple = valid_copy(LLVMGetTarget(scan->module));
    facts->data_layout = valid_copy(LLVMGetDataLayoutStr(scan->module));
    facts->language = unit ? g_strdup(language_of(scan, unit)) : NULL;
    facts->debug_info = g_strcmp0(emission, "FullDebug") == 0;
    scan->is_rust = g_strcmp0(facts->language, "rust") == 0;
    scan->optimized |= scan->is_rust; /* rustc always addresses fields by byte offsets */
    facts->precision = scan->optimized ? PRECISION_INFERRED : PRECISION_EXACT;
    if (!facts->debug_info)
        facts->precision = PRECISION_NONE;
}

void scan_open(struct scan *scan, LLVMModuleRef module, const char *folder,
               struct scan_memory *memory)
{
    *scan = (struct scan){
        .context = LLVMGetModuleContext(module),
        .module = module,
        .layout = LLVMGetModuleDataLayout(module),
        .builder = LLVMCreateDIBuilder(module),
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
    LLVMDisposeDIBuilder(scan->builder);
}

void scan_module(LLVMModuleRef module, const char *folder, struct scan_memory *memory,
                 struct module_facts *facts)
{
    struct scan scan;
    scan_open(&scan, module, folder, memory);
    discover_module(&scan);
    describe(&scan, facts);
    identity_assign(&scan);
    discover_ties(&scan);
    type_facts_write(&scan);
    facts->usage = usage_facts(&scan); /* finds more ties, so it comes before the IR types */
    ir_facts_write(&scan);
    facts->symbols = symbol_facts(&scan);

    id_set_normalize(scan.items);
    facts->items = g_bytes_new(scan.items->data, scan.items->len * sizeof(hash_id));
    facts->shared = pack_finish(&scan.shared);
    scan_close(&scan);
}
