/* Counts the instructions of a linked program. */
#include "common/task/serve.h"
#include "model/name.h"
#include "worker/llvm/ir/load.h"
#include "worker/llvm/ir/walk.h"
#include "worker/llvm/scan/debug_view.h"
#include "worker/llvm/tasks.h"

/* Each module that includes a source function has a description of its own. */
struct census {
    struct scan *scan;
    GHashTable *by_description, *by_place; /* struct tally */
};

static struct tally *tally_at(struct census *census, struct tally blank, const char *linkage_name)
{
    hash_id place =
        id_add_text(id_add_text(id_of_text(blank.name), blank.location.file), linkage_name);
    place = id_add_number(place, blank.location.line);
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
    tally =
        tally_at(census,
                 (struct tally){source_qualify(scan, function->node, name),
                                NULL,
                                {file ? file->path : NULL, LLVMDISubprogramGetLine(function->node)},
                                0},
                 NULL);
    g_hash_table_insert(census->by_description, (gpointer)function, tally);
    return tally;
}

static struct tally *tally_of_function(struct census *census, LLVMValueRef function)
{
    const char *symbol = ir_name(function);
    struct tally *tally = tally_of_scope(census, LLVMGetSubprogram(function));
    if (!tally)
        tally = tally_at(
            census,
            (struct tally){.name = graph_keep(census->scan->graph, demangle(symbol, false))},
            symbol);
    if (!tally->symbol || strcmp(symbol, tally->symbol) < 0)
        tally->symbol = symbol;
    return tally;
}

static void count_in_function(struct census *census, LLVMValueRef function, const char *opcode)
{
    struct tally *own = tally_of_function(census, function);
    EACH_INSTRUCTION(instruction, function) {
        if (strcmp(ir_opcode_name(ir_opcode_number(instruction)), opcode) != 0)
            continue;
        LLVMMetadataRef location = LLVMInstructionGetDebugLoc(instruction);
        struct tally *writer =
            location ? tally_of_scope(census, LLVMDILocationGetScope(location)) : NULL;
        (writer ? writer : own)->count++;
    }
}

static void count_opcodes(struct census *census, LLVMModuleRef module)
{
    g_autoptr(GPtrArray) by_number = g_ptr_array_new();
    for (const char *name; (name = ir_opcode_name(by_number->len));)
        g_ptr_array_add(by_number, tally_at(census, (struct tally){.name = name}, NULL));
    EACH_FUNCTION(function, module)
        EACH_INSTRUCTION(instruction, function)
            ((struct tally *)by_number->pdata[ir_opcode_number(instruction)])->count++;
}

bool run_census(const void *message, GError **error)
{
    const struct census_request *request = message;
    g_autoptr(ir_context) context = ir_context_new();
    LLVMModuleRef module = ir_load_trusted(context, request->path, error);
    if (!module)
        return false;
    g_autoptr(debug_view) view = debug_view_of_names(module, request->path);
    g_autoptr(GHashTable) by_description = id_table_new(NULL), by_place = id_table_new(g_free);
    struct census census = {&view->scan, by_description, by_place};
    if (!request->opcode)
        count_opcodes(&census, module);
    EACH_FUNCTION(function, module)
        if (request->opcode && !LLVMIsDeclaration(function))
            count_in_function(&census, function, request->opcode);

    g_autoptr(GArray) tallies = ARRAY_OF(struct tally);
    g_autoptr(GList) all = g_hash_table_get_values(by_place);
    for (const GList *at = all; at; at = at->next)
        if (((const struct tally *)at->data)->count)
            g_array_append_vals(tallies, at->data, 1);
    return task_answer(&(struct census_reply){tallies});
}

bool run_opcode_list(G_GNUC_UNUSED const void *request, G_GNUC_UNUSED GError **error)
{
    g_autoptr(GPtrArray) names = ir_opcode_names();
    g_autoptr(GArray) texts = text_items(names);
    return task_answer(&(struct text_list){texts});
}
