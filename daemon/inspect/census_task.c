/* Counts the instructions of a linked program. */
#include "daemon/inspect/debug_view.h"
#include "daemon/inspect/tasks.h"
#include "daemon/ir/load.h"
#include "daemon/ir/opcode.h"
#include "daemon/ir/variant.h"
#include "daemon/ir/walk.h"
#include "facts/demangle.h"

/* A source function. Each module that includes it has a description of its own. */
struct tally {
    const char *name, *symbol, *file;
    unsigned line;
    guint64 count;
};

struct census {
    struct scan *scan;
    GHashTable *by_description, *by_place; /* struct tally */
};

static struct tally *tally_at(struct census *census, struct tally blank, const char *linkage_name)
{
    hash_id place = id_add_text(id_add_text(id_of_text(blank.name), blank.file), linkage_name);
    place = id_add_number(place, blank.line);
    struct tally *tally = g_hash_table_lookup(census->by_place, ID_KEY(place));
    if (!tally) {
        tally = g_memdup2(&blank, sizeof blank);
        g_hash_table_insert(census->by_place, ID_KEY(place), tally);
    }
    return tally;
}

/* NULL when the scope is in no function that has a name. */
static struct tally *tally_of_scope(struct census *census, LLVMMetadataRef scope)
{
    struct scan *scan = census->scan;
    const struct source_function *function = scope ? source_function_around(scan, scope) : NULL;
    struct tally *tally = g_hash_table_lookup(census->by_description, function);
    const char *name = function && !tally ? di_text(function->node, DI_NAME) : NULL;
    if (!name)
        return tally;
    const struct source_file *file = scan_file(scan, LLVMDIScopeGetFile(function->node));
    tally = tally_at(census,
                     (struct tally){identity_qualify(scan, function->node, name), NULL,
                                    file ? file->path : NULL,
                                    LLVMDISubprogramGetLine(function->node), 0},
                     NULL);
    g_hash_table_insert(census->by_description, (gpointer)function, tally);
    return tally;
}

static struct tally *tally_of_function(struct census *census, LLVMValueRef function)
{
    const char *symbol = ir_name(function);
    struct tally *tally = tally_of_scope(census, LLVMGetSubprogram(function));
    if (!tally)
        tally = tally_at(census,
                         (struct tally){.name = scan_keep(census->scan, demangle(symbol, false))},
                         symbol);
    if (!tally->symbol || strcmp(symbol, tally->symbol) < 0)
        tally->symbol = symbol;
    return tally;
}

static void count_function(struct census *census, LLVMValueRef function, LLVMOpcode wanted,
                           guint64 *counts)
{
    struct tally *own = wanted ? tally_of_function(census, function) : NULL;
    EACH_INSTRUCTION(instruction, function) {
        LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
        counts[opcode]++;
        if (!own || opcode != wanted)
            continue;
        LLVMMetadataRef location = LLVMInstructionGetDebugLoc(instruction);
        struct tally *writer =
            location ? tally_of_scope(census, LLVMDILocationGetScope(location)) : NULL;
        (writer ? writer : own)->count++;
    }
}

static GVariant *encode(const struct census *census, const guint64 *counts)
{
    GVariantBuilder entries;
    g_variant_builder_init(&entries, G_VARIANT_TYPE("a" CENSUS_ENTRY));
    g_autoptr(GList) tallies = g_hash_table_get_values(census->by_place);
    for (const GList *at = tallies; at; at = at->next) {
        const struct tally *tally = at->data;
        if (!tally->count)
            continue;
        g_variant_builder_open(&entries, G_VARIANT_TYPE(CENSUS_ENTRY));
        variant_add_text(&entries, tally->name);
        variant_add_text(&entries, tally->symbol);
        variant_add_text(&entries, tally->file);
        g_variant_builder_add(&entries, "u", tally->line);
        g_variant_builder_add(&entries, "t", tally->count);
        g_variant_builder_close(&entries);
    }
    return g_variant_new(
        "(@ata" CENSUS_ENTRY ")",
        g_variant_new_fixed_array(G_VARIANT_TYPE_UINT64, counts, OPCODE_LIMIT, sizeof *counts),
        &entries);
}

GVariant *census_task(GVariant *request, GError **error)
{
    const char *path;
    guint32 wanted;
    g_variant_get(request, "(&su)", &path, &wanted);
    g_autoptr(ir_context) context = ir_context_new();
    LLVMModuleRef module = ir_load_trusted(context, path, error);
    if (!module)
        return NULL;
    g_autoptr(debug_view) view = debug_view_of_names(module, path);
    g_autoptr(GHashTable) by_description = id_table_new(NULL), by_place = id_table_new(g_free);
    struct census census = {&view->scan, by_description, by_place};
    guint64 counts[OPCODE_LIMIT] = {0};
    EACH_FUNCTION(function, module)
        if (!LLVMIsDeclaration(function))
            count_function(&census, function, wanted, counts);
    return encode(&census, counts);
}
