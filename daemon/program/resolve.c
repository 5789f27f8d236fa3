#include "daemon/program/resolve.h"

#include "daemon/program/inline_copies.h"
#include "daemon/program/machine_code.h"
#include "daemon/program/namesakes.h"
#include "model/name.h"
#include "store/program.h"

#define EACH_OWN_SYMBOL(record, position, module)                                              \
    for (guint32 position = 0; position < (module)->facts->code.sections[CODE_SYMBOLS].count;  \
         position++)                                                                           \
        EACH_RECORD(                                                                           \
            const struct code_symbol, record,                                                  \
            (const struct code_symbol *)(module)->facts->code.sections[CODE_SYMBOLS].records + \
                position,                                                                      \
            1)

/* Any declaration of a symbol may give it these. */
enum {
    SPREADING_FLAGS = CODE_STARTUP | CODE_KEPT | CODE_ALLOCATES | CODE_TEMPLATE_ARGUMENT,
    DEFINING_FLAGS = CODE_DEFINED | CODE_MACHINE
};

/* New: the sets of the modules of a program's files, in the order of the loader. */
static GPtrArray *loaded_files(struct catalog *catalog, gint64 program, GHashTable *sets)
{
    GPtrArray *files = g_ptr_array_new();
    g_autoptr(GArray) loaded = program_reach(catalog->db, program | PROGRAM_WITH_LIBRARIES);
    EACH(const gint64, each, loaded) {
        if (!g_hash_table_contains(sets, ID_KEY(*each)))
            g_hash_table_insert(sets, ID_KEY(*each),
                                catalog_own_array(catalog, program_module_set(catalog->db, *each)));
        g_ptr_array_add(files, g_hash_table_lookup(sets, ID_KEY(*each)));
    }
    return files;
}

GArray *link_effects(struct catalog *catalog)
{
    g_autoptr(GArray) links = program_links(catalog->db, catalog->program, catalog->strings);
    g_autoptr(GHashTable) sets = id_table_new(NULL);
    GArray *effects = ARRAY_OF(struct link_effect);
    EACH(const struct recorded_link, link, links) {
        g_autoptr(link_options) options = program_link(catalog->db, link->program);
        struct link_effect effect = {
            catalog_own_pointers(catalog, loaded_files(catalog, link->program, sets)),
            catalog_own_array(catalog, link_redirects(options, catalog->strings))};
        g_array_append_val(effects, effect);
    }
    return effects;
}

/* `definitions` counts them for each symbol, up to two. */
static guint32 number_symbols(struct program *program, guint32 position, guint32 count,
                              guint8 *definitions)
{
    struct program_module *module = PROGRAM_MODULE(program, position);
    guint32 own = module->facts->code.sections[CODE_SYMBOLS].count;
    module->symbols = g_new0(guint32, own + 1);
    module->is_dropped = g_new0(bool, own + 1);
    bool is_read = module_has_code(module->facts) || module->facts->paths;
    EACH_OWN_SYMBOL(record, i, module) {
        gpointer key = ID_KEY(module->facts->keys[i]);
        guint32 number =
            key ? GPOINTER_TO_UINT(g_hash_table_lookup(program->shared, key)) - 1 : NO_SYMBOL;
        if (number == NO_SYMBOL) {
            number = count++;
            *PROGRAM_SYMBOL(program, number) = symbol_declared(program, position, i, number);
            if (key)
                g_hash_table_insert(program->shared, key, GUINT_TO_POINTER(number + 1));
        }
        module->symbols[i] = number;
        module->is_dropped[i] = !is_read;
        definitions[number] += record->flags & CODE_DEFINED && definitions[number] < 2;
    }
    return count;
}

/* Where the view holds several links, each may take another weak definition. */
static bool prevails(const struct symbol *symbol, const struct mention *mention,
                     bool has_several_links)
{
    return mention == symbol->winner || mention_is_final(mention) ||
           (has_several_links && mention->record->linkage == LINKAGE_WEAK);
}

static bool has_rival(const struct program_module *module, guint32 position,
                      const guint8 *definitions)
{
    const struct code_symbol *record = pack_record(&module->facts->code, CODE_SYMBOLS, position);
    return definitions[module->symbols[position]] > 1 && record->flags & CODE_DEFINED;
}

/* `position` is that of the module in `table`. Adds its struct rival. */
static void drop_losers_in(struct program *program, guint32 number, guint position,
                           const guint8 *definitions, const struct symbol_table *table,
                           bool has_several_links, GArray *rivals)
{
    struct program_module *module = PROGRAM_MODULE(program, number);
    EACH_OWN_SYMBOL(record, i, module) {
        const struct symbol *symbol =
            has_rival(module, i, definitions)
                ? symbol_table_find(table, pack_text(&module->facts->code, record->symbol) ?: "")
                : NULL;
        /* Each module's turn takes its mention off the front, which keeps this linear. */
        const struct mention *mention = symbol ? symbol->first : NULL;
        while (mention && mention->module < position)
            mention = mention->next;
        if (mention && mention->module == position) {
            module->is_dropped[i] = !prevails(symbol, mention, has_several_links);
            ((struct symbol *)symbol)->first = (struct mention *)mention;
            struct rival rival = {number, i, record_strength(mention->record),
                                  mention->record->linkage == LINKAGE_LINKONCE_ODR ||
                                      mention->record->linkage == LINKAGE_WEAK_ODR};
            if (rival.strength > STRENGTH_BORROWED)
                g_array_append_val(rivals, rival);
        }
    }
}

/* Only the modules that define something twice have their symbol tables read. */
static void drop_losers(struct program *program, struct catalog *catalog, const guint8 *definitions,
                        GArray *rivals)
{
    g_autoptr(GArray) read = ARRAY_OF(struct module), numbers = ARRAY_OF(guint32);
    for (guint32 number = 0; number < program->modules->len; number++) {
        const struct program_module *module = PROGRAM_MODULE(program, number);
        bool is_rival = false;
        for (guint32 i = 0; !is_rival && i < module->facts->code.sections[CODE_SYMBOLS].count; i++)
            is_rival = has_rival(module, i, definitions);
        if (is_rival && module_has_code(module->facts)) {
            g_array_append_vals(read, &(struct module){.id = module->facts->id}, 1);
            g_array_append_val(numbers, number);
        }
    }
    g_autoptr(symbol_table) table = module_symbols(catalog->db, read);
    g_autoptr(GPtrArray) programs = program_names(catalog->db, catalog->strings);
    for (guint i = 0; i < numbers->len; i++)
        drop_losers_in(program, g_array_index(numbers, guint32, i), i, definitions, table,
                       !catalog->program && programs->len > 1, rivals);
}

/* What nothing can replace in one native file is not what another file means by that name. */
static void add_machine_rivals(const struct program *program, const guint8 *definitions,
                               GArray *rivals)
{
    for (guint32 number = 0; number < program->modules->len; number++) {
        const struct program_module *module = PROGRAM_MODULE(program, number);
        if (!module->facts->paths || module->facts->twin || module->facts->is_assembled)
            continue;
        EACH_OWN_SYMBOL(record, i, module)
            if (module->facts->keys[i] && definitions[module->symbols[i]] != 1 &&
                (record->flags & (CODE_MACHINE | CODE_REPLACEABLE)) == CODE_MACHINE)
                g_array_append_vals(rivals, &(struct rival){number, i, STRENGTH_STRONG, false}, 1);
    }
}

/* The symbol that a redirect leads to must be in the view. */
static void redirect(const struct program *program, const GArray *redirects,
                     struct program_module *module)
{
    EACH_OWN_SYMBOL(record, i, module) {
        const struct link_redirect *found =
            module->facts->keys[i]
                ? link_redirect_of(redirects, pack_text(&module->facts->code, record->symbol) ?: "",
                                   (record->flags & (CODE_DEFINED | CODE_BORROWED)) == CODE_DEFINED)
                : NULL;
        guint32 target = found && found->target ? shared_symbol(program, found->target) : NO_SYMBOL;
        if (target == NO_SYMBOL)
            continue;
        module->symbols[i] = target;
        module->is_dropped[i] = true;
    }
}

/* A module on its way to standing once for each way in which the links in view bind it. */
struct module_binding {
    struct program *program;
    const struct name_contest *namesakes; /* may be NULL */
    guint32 position;
    struct program_module plain;
    GHashTable *seen; /* the hashes of the symbols of its copies */
};

/* `redirects` may be NULL. */
static void add_copies(struct module_binding *binding, guint link, const GArray *redirects)
{
    const struct program_module *plain = &binding->plain;
    guint32 count = plain->facts->code.sections[CODE_SYMBOLS].count + 1;
    for (guint choice = 0, choices = 1; choice < choices; choice++) {
        struct program_module linked = {
            g_atomic_rc_box_acquire((gpointer)plain->facts),
            g_memdup2(plain->symbols, count * sizeof *plain->symbols),
            g_memdup2(plain->is_dropped, count * sizeof *plain->is_dropped)};
        if (redirects && redirects->len)
            redirect(binding->program, redirects, &linked);
        if (binding->namesakes)
            choices = namesakes_bind(binding->namesakes, link, choice, binding->position, &linked);
        hash_id hash = id_add_bytes(0, linked.symbols, (count - 1) * sizeof *plain->symbols);
        if (!g_hash_table_add(binding->seen, ID_KEY(hash)))
            program_module_clear(&linked);
        else if (g_hash_table_size(binding->seen) > 1)
            g_array_append_val(binding->program->modules, linked);
        else
            *PROGRAM_MODULE(binding->program, binding->position) = linked;
    }
}

static void apply_links(struct program *program, guint32 position, const GArray *effects,
                        const struct name_contest *namesakes, bool redirects_any)
{
    struct program_module plain = *PROGRAM_MODULE(program, position);
    bool is_concerned = namesakes && namesakes_concern(namesakes, &plain);
    if (!is_concerned && !redirects_any)
        return;
    g_autoptr(GHashTable) seen = id_table_new(NULL);
    struct module_binding binding = {program, namesakes, position, plain, seen};
    for (guint link = 0; link < effects->len; link++) {
        const struct link_effect *effect = &g_array_index(effects, struct link_effect, link);
        for (guint i = 0; i < (is_concerned ? effect->files->len : 1); i++)
            if (id_set_has(effect->files->pdata[i], plain.facts->twin ?: plain.facts->id))
                add_copies(&binding, link, i ? NULL : effect->redirects);
    }
    if (is_concerned && !g_hash_table_size(seen))
        add_copies(&binding, NO_LINK, NULL);
    if (g_hash_table_size(seen))
        program_module_clear(&plain);
}

static void bind_modules(struct program *program, const GArray *effects, const GArray *rivals)
{
    g_autoptr(GPtrArray) links = g_ptr_array_new();
    bool redirects_any = false;
    EACH(const struct link_effect, effect, effects) {
        g_ptr_array_add(links, effect->files);
        redirects_any |= effect->redirects->len > 0;
    }
    g_autoptr(name_contest) several = namesakes_new(program, rivals, links);
    for (guint32 i = 0, count = program->modules->len; i < count; i++)
        apply_links(program, i, effects, several, redirects_any);
}

static void take_definitions(struct program *program, guint32 position)
{
    const struct program_module *module = PROGRAM_MODULE(program, position);
    EACH_OWN_SYMBOL(record, i, module) {
        struct program_symbol *symbol = PROGRAM_SYMBOL(program, module->symbols[i]);
        if (module->is_dropped[i] || record->flags & CODE_UNEMITTED)
            continue;
        symbol->flags |= record->flags & (SPREADING_FLAGS | CODE_FUNCTION);
        bool is_defined = record->flags & DEFINING_FLAGS;
        if (record->flags & CODE_MACHINE && symbol->flags & CODE_DEFINED) {
            /* Bitcode tells more. Only the calls of its inline assembly add to it. */
            module->is_dropped[i] = !module->facts->twin;
            continue;
        }
        bool knows_more = (record->signature && !symbol->record->signature) ||
                          (record->name && !symbol->record->name);
        if (!(symbol->flags & DEFINING_FLAGS) &&
            (is_defined || (knows_more && !module->facts->paths))) {
            guint32 aliasee =
                record->aliasee ? module_symbol(module, record->aliasee - 1) : NO_SYMBOL;
            symbol->record = record;
            symbol->module = position;
            symbol->flags = (symbol->flags & SPREADING_FLAGS) | record->flags;
            symbol->name_key = module->facts->name_keys[i];
            symbol->aliasee = aliasee == NO_SYMBOL ? symbol->aliasee : aliasee;
        }
        if (is_defined) {
            g_array_append_vals(program->definitions,
                                &(struct program_definition){position, i, symbol->definition}, 1);
            symbol->definition = program->definitions->len - 1;
        }
    }
}

/* Aliases of different modules may form a circle, where this stops after one round. */
static void follow_aliases(struct program *program)
{
    EACH(struct program_symbol, symbol, program->symbols)
        for (guint steps = 0; steps < program->symbols->len &&
                              PROGRAM_SYMBOL(program, symbol->aliasee)->aliasee != symbol->aliasee;
             steps++)
            symbol->aliasee = PROGRAM_SYMBOL(program, symbol->aliasee)->aliasee;
}

/* Without debug info only the spellings of a library's function are known to be one. */
static void group_copies(struct program *program)
{
    g_autoptr(GHashTable) firsts = id_table_new(NULL);
    for (guint32 number = 0; number < program->symbols->len; number++) {
        struct program_symbol *symbol = PROGRAM_SYMBOL(program, number);
        if (!(symbol->flags & CODE_FUNCTION))
            continue;
        gpointer key =
            symbol->record->file
                ? ID_KEY(symbol->record->id + overload_key(symbol_linker_name(program, number)))
            : !symbol_is_inside(symbol) ? ID_KEY(symbol->record->id)
                                        : symbol;
        guint32 first = GPOINTER_TO_UINT(g_hash_table_lookup(firsts, key));
        if (!first) {
            g_hash_table_insert(firsts, key, GUINT_TO_POINTER(number + 1));
            g_array_append_vals(program->functions,
                                &(struct named_function){symbol->name_key, number}, 1);
            continue;
        }
        symbol->function = first - 1;
        symbol->copy = PROGRAM_SYMBOL(program, first - 1)->copy;
        PROGRAM_SYMBOL(program, first - 1)->copy = number;
    }
}

void program_resolve(struct program *program, struct catalog *catalog, const GArray *effects)
{
    guint32 most = 0, count = 0, modules = program->modules->len;
    EACH(const struct program_module, module, program->modules)
        most += module->facts->code.sections[CODE_SYMBOLS].count;
    g_autofree guint8 *definitions = g_new0(guint8, most + 1);
    g_array_set_size(program->symbols, most);
    for (guint32 i = 0; i < modules; i++)
        count = number_symbols(program, i, count, definitions);
    g_array_set_size(program->symbols, count);
    g_autoptr(GArray) rivals = ARRAY_OF(struct rival);
    drop_losers(program, catalog, definitions, rivals);
    inline_copies_keep_different(program, rivals);
    add_machine_rivals(program, definitions, rivals);
    bind_modules(program, effects, rivals);
    machine_modules_join_twins(program);
    for (int is_machine_code = 0; is_machine_code < 2; is_machine_code++)
        for (guint32 i = 0; i < program->modules->len; i++)
            if ((PROGRAM_MODULE(program, i)->facts->paths != NULL) == is_machine_code)
                take_definitions(program, i);
    follow_aliases(program);
    group_copies(program);
}
