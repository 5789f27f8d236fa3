#include "daemon/link/slice.h"

#include <string.h>

#include "common/error.h"
#include "common/suggest.h"
#include "daemon/calls/select.h"
#include "daemon/link/hints.h"

struct module_search {
    struct plan *plan;
    struct catalog *catalog;
    const struct call_graph *graph;
    struct symbol_table *symbols;
    GHashTable *positions; /* a module's number -> one more than its position in the plan */
    GHashTable *stand_ins; /* a symbol -> the one that the link's options put in its place */
    bool *is_needed, *keeps_assembly; /* for each module of the plan */
    bool *is_reached;                 /* for each node */
    GArray *next;                     /* the nodes that are one reference further from the roots */
    GArray *cut;                      /* the functions that were met beyond the depth */
    bool has_sections;
};

static void reach_name(struct module_search *search, const char *symbol);

static void wish_hint(struct module_search *search, gint64 module, enum hint hint,
                      const char *symbol)
{
    struct module_hint wished = {
        module,
        {hint, .symbol = symbol ? g_string_chunk_insert(search->plan->strings, symbol) : NULL}};
    g_array_append_val(search->plan->wished, wished);
}

static guint position_of(const struct module_search *search, const struct call_node *node)
{
    gpointer number =
        node->module == NO_NODE ? NULL : ID_KEY(CALL_MODULE(search->graph, node->module)->id);
    return GPOINTER_TO_UINT(g_hash_table_lookup(search->positions, number)) - 1;
}

static const struct pack *symbols_at(const struct module_search *search, guint position)
{
    return &g_array_index(search->symbols->packs, struct pack, position);
}

/* Assembly cannot be cut, so all that it names comes along. */
static void keep_assembly(struct module_search *search, guint position)
{
    if (search->keeps_assembly[position])
        return;
    search->keeps_assembly[position] = search->is_needed[position] = true;
    gint64 module = plan_module(search->plan, position)->id;
    EACH_PACKED(struct symbol_record, record, symbols_at(search, position), SYMBOL_RECORDS) {
        const char *name = pack_text(symbols_at(search, position), record->name);
        if (!(record->flags & SYMBOL_NAMED_BY_ASSEMBLY) || !name)
            continue;
        const struct symbol *shared =
            record->linkage == LINKAGE_INTERNAL ? NULL : symbol_table_find(search->symbols, name);
        guint32 node = shared ? shared_node(search->graph, name)
                              : module_node_named(search->graph, module, name);
        if (shared)
            reach_name(search, name);
        wish_hint(search, shared ? plan_module(search->plan, shared->winner->module)->id : module,
                  HINT_ASSEMBLED, name);
        if (node != NO_NODE)
            g_array_append_val(search->next, node);
    }
}

static void reach_flagged(struct module_search *search, enum entity_flag flag)
{
    for (guint32 i = 0; i < search->graph->nodes->len; i++)
        if (CALL_NODE(search->graph, i)->flags & flag)
            g_array_append_val(search->next, i);
}

/* All the strong definitions, so that the link names duplicates instead of choosing one. */
static void reach_name(struct module_search *search, const char *name)
{
    const char *stand_in = g_hash_table_lookup(search->stand_ins, name);
    if (stand_in && shared_node(search->graph, stand_in) != NO_NODE)
        g_array_append_vals(search->next, &(guint32){shared_node(search->graph, stand_in)}, 1);
    if (!search->has_sections &&
        (g_str_has_prefix(name, "__start_") || g_str_has_prefix(name, "__stop_"))) {
        search->has_sections = true;
        reach_flagged(search, ENTITY_KEPT);
    }
    const struct symbol *symbol = symbol_table_find(search->symbols, name);
    if (!symbol || mention_strength(symbol->winner) == STRENGTH_DECLARED)
        return;
    EACH_MENTION(mention, symbol)
        search->is_needed[mention->module] |=
            mention == symbol->winner || mention_is_final(mention);
    if (symbol->winner->record->flags & SYMBOL_IN_ASSEMBLY)
        keep_assembly(search, symbol->winner->module);
}

static void reach_node(struct module_search *search, guint32 number)
{
    const struct call_node *node = CALL_NODE(search->graph, number);
    search->is_reached[number] = true;
    if (!(node->flags & ENTITY_LOCAL))
        reach_name(search, node->symbol);
    if (position_of(search, node) != G_MAXUINT)
        search->is_needed[position_of(search, node)] = true;
    g_ptr_array_add(search->plan->within,
                    g_string_chunk_insert(search->plan->strings, node->symbol));
    EACH_EDGE(edge, search->graph, &search->graph->by_owner, number) {
        /* What is left of an inlined call needs no definition. */
        if (edge->kind != CALL_VIRTUAL && edge->kind != CALL_INDIRECT &&
            !(CALL_NODE(search->graph, edge->target)->flags & ENTITY_INLINED))
            g_array_append_val(search->next, edge->target);
    }
    if (node->aliasee != number && !search->is_reached[node->aliasee])
        reach_node(search, node->aliasee);
}

static void reach_all(struct module_search *search)
{
    for (gint64 distance = 0; search->next->len; distance++) {
        g_autoptr(GArray) reached = search->next;
        search->next = ARRAY_OF(guint32);
        EACH(const guint32, number, reached) {
            const struct call_node *node = CALL_NODE(search->graph, *number);
            if (search->is_reached[*number])
                continue;
            if (distance <= search->plan->manner.depth || !(node->flags & ENTITY_FUNCTION))
                reach_node(search, *number);
            else if (position_of(search, node) != G_MAXUINT)
                g_array_append_val(search->cut, *number);
        }
    }
}

static void add_root_node(struct module_search *search, guint32 number)
{
    const struct call_node *node = CALL_NODE(search->graph, number);
    const struct symbol *shared =
        node->flags & ENTITY_LOCAL ? NULL : symbol_table_find(search->symbols, node->symbol);
    guint position = shared ? shared->winner->module : position_of(search, node);
    if (!(node->flags & ENTITY_DEFINED) || position == G_MAXUINT)
        return;
    wish_hint(search, plan_module(search->plan, position)->id, HINT_ROOT, node->symbol);
    g_array_append_val(search->next, number);
}

/* Takes in whatever the overrides mention, and returns whether one defines `root`. */
static bool reach_overrides(struct module_search *search, const char *root)
{
    bool is_defined = false;
    for (guint i = 0; i < search->plan->overrides->len; i++) {
        struct pack pack;
        pack_open(&pack, &symbols_shape,
                  g_array_index(search->plan->overrides, struct override, i).symbols);
        EACH_PACKED(struct symbol_record, record, &pack, SYMBOL_RECORDS) {
            const char *name = pack_text(&pack, record->name) ?: "";
            if (!(record->flags & SYMBOL_DEFINED) && shared_node(search->graph, name) != NO_NODE)
                g_array_append_vals(search->next, &(guint32){shared_node(search->graph, name)}, 1);
            if (record->flags & SYMBOL_DEFINED && g_str_equal(name, root)) {
                wish_hint(search, -1 - (gint64)i, HINT_ROOT, name);
                is_defined = true;
            }
        }
    }
    return is_defined;
}

static bool add_root(struct module_search *search, const char *text, const char *cwd,
                     GError **error)
{
    guint before = search->plan->wished->len;
    const struct symbol *shared = symbol_table_find(search->symbols, text);
    g_autoptr(GArray) functions =
        shared ? ARRAY_OF(guint32) : functions_named(search->catalog, text, cwd);
    if (reach_overrides(search, text))
        return true;
    EACH(const guint32, function, functions)
        EACH_COPY(copy, search->graph, *function)
            add_root_node(search, copy);
    for (guint32 i = 0; !functions->len && i < search->graph->nodes->len; i++)
        if (shared ? i == shared_node(search->graph, text)
                   : g_str_equal(CALL_NODE(search->graph, i)->symbol, text))
            add_root_node(search, i);
    if (shared && shared->winner->record->flags & SYMBOL_IN_ASSEMBLY)
        reach_name(search, text);
    if (search->plan->wished->len > before)
        return true;
    if (shared || functions->len)
        return fail(error, ERROR_NOT_FOUND,
                    "no module of the program has a definition of the root '%s'", text);
    g_autoptr(GPtrArray) near = functions_near(search->catalog, text);
    g_autofree char *hint = suggestion_text(near);
    return fail(error, ERROR_NOT_FOUND, "no function or variable matches the root '%s'%s", text,
                hint);
}

static void learn_stand_ins(struct module_search *search)
{
    struct plan *plan = search->plan;
    EACH_POINTER(char, name, plan->options->wrapped) {
        g_hash_table_insert(search->stand_ins, name,
                            catalog_own(search->catalog, g_strconcat("__wrap_", name, NULL)));
        g_hash_table_insert(search->stand_ins,
                            catalog_own(search->catalog, g_strconcat("__real_", name, NULL)), name);
    }
    struct link_hint hint;
    EACH_POINTER(const char, text, plan->options->definitions)
        if (hint_of_definition(text, plan->strings, &hint) && hint.target)
            g_hash_table_insert(search->stand_ins, (char *)hint.symbol, (char *)hint.target);
}

/* Assembly that defines a local symbol serves its module's functions, and one that names none may
 * hold their macros. */
static void settle_assembly(struct module_search *search, guint position, bool at_last)
{
    bool names_any = false, defines_local = false;
    EACH_PACKED(struct symbol_record, record, symbols_at(search, position), SYMBOL_RECORDS) {
        names_any |= (record->flags & SYMBOL_NAMED_BY_ASSEMBLY) != 0;
        defines_local |= record->flags & SYMBOL_IN_ASSEMBLY && record->linkage == LINKAGE_INTERNAL;
    }
    if (!at_last && (defines_local || (names_any && search->plan->manner.with_constructors)))
        keep_assembly(search, position);
    if (at_last && names_any && !search->keeps_assembly[position])
        wish_hint(search, plan_module(search->plan, position)->id, HINT_DROP_ASSEMBLY, NULL);
}

static void keep_needed(struct module_search *search)
{
    struct plan *plan = search->plan;
    do {
        reach_all(search);
        for (guint i = 0; i < plan->modules->len; i++)
            if (search->is_needed[i])
                settle_assembly(search, i, false);
    } while (search->next->len);
    EACH(const guint32, number, search->cut) {
        const struct call_node *node = CALL_NODE(search->graph, *number);
        if (!search->is_reached[*number] && search->is_needed[position_of(search, node)])
            g_ptr_array_add(plan->beyond, g_string_chunk_insert_const(plan->strings, node->symbol));
    }
    guint kept = 0;
    for (guint i = 0; i < plan->modules->len; i++)
        if (search->is_needed[i])
            settle_assembly(search, i, true);
    for (guint i = 0; i < plan->modules->len; i++)
        if (search->is_needed[i])
            g_array_index(plan->modules, struct module, kept++) = *plan_module(plan, i);
    g_array_set_size(plan->modules, kept);
}

bool plan_slice(struct plan *plan, struct catalog *catalog, const struct link_wish *wish,
                GError **error)
{
    const struct call_graph *graph = catalog_calls(catalog);
    g_autoptr(symbol_table) symbols = module_symbols(catalog->db, plan->modules);
    g_autoptr(GHashTable) positions = id_table_new(NULL),
                          stand_ins = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GArray) cut = ARRAY_OF(guint32);
    g_autofree bool *is_needed = g_new0(bool, plan->modules->len + 1),
                    *keeps_assembly = g_new0(bool, plan->modules->len + 1);
    g_autofree bool *is_reached = g_new0(bool, graph->nodes->len + 1);
    struct module_search search = {plan,       catalog,           graph,     symbols,
                                   positions,  stand_ins,         is_needed, keeps_assembly,
                                   is_reached, ARRAY_OF(guint32), cut,       false};
    for (guint i = 0; i < plan->modules->len; i++)
        g_hash_table_insert(positions, ID_KEY(plan_module(plan, i)->id), GUINT_TO_POINTER(i + 1));
    learn_stand_ins(&search);
    plan->manner.is_slice = true;
    plan->manner.depth = wish->depth;
    bool found = true;
    EACH_POINTER(const char, root, wish->roots) {
        found = found && add_root(&search, root, wish->cwd, error);
        plan->manner.with_constructors |= g_str_equal(root, "main");
    }
    if (plan->manner.with_constructors)
        reach_flagged(&search, ENTITY_STARTUP | ENTITY_KEPT);
    if (found)
        keep_needed(&search);
    g_array_unref(search.next);
    plan_cut(plan);
    return found && catalog_check(catalog, error);
}
