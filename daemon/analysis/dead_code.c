#include "daemon/analysis/dead_code.h"

#include "common/system_files.h"
#include "daemon/analysis/unemitted.h"
#include "daemon/program/reach.h"
#include "store/program.h"

/* The instances of a template, and the copies of a static, can only be deleted together. */
static gpointer text_key(const struct program *program, const struct program_symbol *symbol)
{
    hash_id file =
        code_file(&PROGRAM_MODULE(program, symbol->module)->facts->code, symbol->record->file);
    return ID_KEY(id_add_number(file, (guint64)symbol->record->line << 32 | symbol->name_key));
}

static bool can_be_deleted(struct catalog *catalog, guint32 number, const GArray *asked)
{
    const struct program_symbol *symbol = PROGRAM_SYMBOL(catalog->linked, number);
    if (!(symbol->flags & CODE_DEFINED) || symbol->flags & (CODE_GENERATED | CODE_FOLDED) ||
        symbol->aliasee != number)
        return false;
    gint64 module = PROGRAM_MODULE(catalog->linked, symbol->module)->facts->id;
    const char *file = symbol_location(catalog, number).file;
    if (asked && !id_set_has(asked, module))
        return false;
    return file ? !file_is_library(file) : !catalog_module(catalog, module)->debug_info;
}

/* Tag<f> needs the text of f, and of what f needs, even if no code has f's address. */
static struct reachability reach_from_templates(const struct program *program,
                                                const struct liveness *life)
{
    struct reachability search = reachability_of_life(program, NULL);
    for (guint32 i = 0; i < program->symbols->len; i++) {
        search.is_reached[i] = life_has(life, i);
        if (!search.is_reached[i] && PROGRAM_SYMBOL(program, i)->flags & CODE_TEMPLATE_ARGUMENT)
            g_array_append_val(search.next, i);
    }
    reach_all(&search);
    return search;
}

struct dead_code catalog_dead_code(struct catalog *catalog, const struct liveness *life,
                                   GPtrArray *notes)
{
    const struct program *program = catalog_program(catalog);
    g_auto(reachability) needed = reach_from_templates(program, life);
    g_autoptr(GHashTable) living_texts = id_table_new(NULL);
    for (guint32 i = 0; i < program->symbols->len; i++)
        if (needed.is_reached[i] && PROGRAM_SYMBOL(program, i)->record->file)
            g_hash_table_add(living_texts, text_key(program, PROGRAM_SYMBOL(program, i)));

    g_autoptr(GArray) asked =
        catalog->asked == catalog->program ? NULL : program_module_set(catalog->db, catalog->asked);
    struct dead_code dead = {catalog_own_array(catalog, ARRAY_OF(struct function_at)),
                             catalog_own_array(catalog, ARRAY_OF(struct function_at))};
    for (guint32 i = 0; i < program->symbols->len; i++) {
        const struct program_symbol *symbol = PROGRAM_SYMBOL(program, i);
        if (!needed.is_reached[i] && can_be_deleted(catalog, i, asked) &&
            !g_hash_table_contains(living_texts, text_key(program, symbol)))
            functions_add(catalog, i, symbol_location(catalog, i),
                          symbol->flags & CODE_FUNCTION ? dead.functions : dead.globals);
    }
    unemitted_add_unused(catalog, life_is_of_library(life), dead.functions, notes);
    functions_normalize(dead.functions);
    functions_normalize(dead.globals);
    return dead;
}
