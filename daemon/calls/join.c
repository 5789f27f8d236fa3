#include "daemon/calls/join.h"

#include <string.h>

#include "common/each.h"
#include "model/name.h"
#include "store/program.h"

enum { LONGEST_ALIAS_CHAIN = 16 };

#define EACH_ENTITY(entity, module) \
    EACH_PACKED(struct entity_record, entity, &(module)->pack, CALLS_ENTITIES)

static guint32 position_of(const struct call_module *module, const struct entity_record *entity)
{
    return entity - (const struct entity_record *)module->pack.sections[CALLS_ENTITIES].records;
}

/* `definitions` counts them for each node. */
static void add_nodes(struct call_graph *graph, struct call_module *module, GArray *definitions)
{
    guint32 count = module->pack.sections[CALLS_ENTITIES].count;
    module->nodes = g_new(guint32, count + 1);
    module->is_unused = g_new0(bool, count + 1);
    EACH_ENTITY(entity, module) {
        const char *symbol = pack_text(&module->pack, entity->symbol) ?: "(unnamed)";
        bool is_shared = !(entity->flags & (ENTITY_LOCAL | ENTITY_INLINED));
        guint32 number = is_shared ? shared_node(graph, symbol) : NO_NODE;
        if (number == NO_NODE) {
            number = graph->nodes->len;
            struct call_node node = {symbol, .signature = entity->signature,
                                     .flags = entity->flags & ENTITY_FUNCTION, .module = NO_NODE,
                                     .aliasee = number};
            g_array_append_val(graph->nodes, node);
            g_array_set_size(definitions, number + 1);
            if (is_shared)
                g_hash_table_insert(graph->shared, (char *)symbol, GUINT_TO_POINTER(number + 1));
        }
        module->nodes[position_of(module, entity)] = number;
        g_array_index(definitions, guint32, number) += (entity->flags & ENTITY_DEFINED) != 0;
    }
}

/* Where the view holds several links, each may take another weak definition. */
static bool counts(const struct symbol *symbol, const struct mention *mention,
                   bool has_several_links)
{
    return mention == symbol->winner || mention_is_final(mention) ||
           (has_several_links && mention->record->linkage == LINKAGE_WEAK);
}

static void drop_losers_in(struct call_module *module, guint position,
                           const struct call_graph *graph, const GArray *definitions,
                           const struct symbol_table *table, bool has_several_links)
{
    EACH_ENTITY(entity, module) {
        guint32 node = module->nodes[position_of(module, entity)];
        const struct symbol *symbol =
            entity->flags & ENTITY_DEFINED && g_array_index(definitions, guint32, node) > 1
                ? symbol_table_find(table, CALL_NODE(graph, node)->symbol)
                : NULL;
        if (!symbol)
            continue;
        /* Each module's turn takes its mention off the front, which keeps this linear. */
        const struct mention *mention = symbol->first;
        while (mention && mention->module < position)
            mention = mention->next;
        if (mention && mention->module == position) {
            module->is_unused[position_of(module, entity)] =
                !counts(symbol, mention, has_several_links);
            ((struct symbol *)symbol)->first = (struct mention *)mention;
        }
    }
}

/* Only the modules that define something twice have their symbols read. */
static void drop_losers(struct call_graph *graph, struct catalog *catalog,
                        const GArray *definitions)
{
    g_autoptr(GArray) rivals = ARRAY_OF(struct module);
    g_autoptr(GPtrArray) own = g_ptr_array_new();
    EACH(struct call_module, module, graph->modules) {
        bool is_rival = false;
        EACH_ENTITY(entity, module)
            is_rival |=
                entity->flags & ENTITY_DEFINED &&
                g_array_index(definitions, guint32, module->nodes[position_of(module, entity)]) > 1;
        if (is_rival) {
            g_array_append_vals(rivals, &(struct module){.id = module->id}, 1);
            g_ptr_array_add(own, module);
        }
    }
    g_autoptr(symbol_table) table = module_symbols(catalog->db, rivals);
    g_autoptr(GPtrArray) programs = program_names(catalog->db, catalog->strings);
    bool has_several_links = !catalog->program && programs->len > 1;
    for (guint i = 0; i < own->len; i++)
        drop_losers_in(own->pdata[i], i, graph, definitions, table, has_several_links);
}

static void describe_nodes(struct call_graph *graph, guint position)
{
    const struct call_module *module = CALL_MODULE(graph, position);
    EACH_ENTITY(entity, module) {
        guint32 own = position_of(module, entity);
        struct call_node *node = CALL_NODE(graph, module->nodes[own]);
        node->flags |= entity->flags & (ENTITY_STARTUP | ENTITY_KEPT | ENTITY_ALLOCATES);
        if (!(entity->flags & (ENTITY_DEFINED | ENTITY_INLINED)) || module->is_unused[own] ||
            node->module != NO_NODE)
            continue;
        guint32 aliasee = entity->aliasee ? module_node(module, entity->aliasee - 1) : NO_NODE;
        *node = (struct call_node){node->symbol,
                                   pack_text(&module->pack, entity->name),
                                   entity->file,
                                   entity->parameters,
                                   entity->line,
                                   entity->signature,
                                   (node->flags & ~ENTITY_FUNCTION) | entity->flags,
                                   position,
                                   .aliasee = aliasee == NO_NODE ? node->aliasee : aliasee};
    }
}

gpointer namesake_key(const char *name)
{
    g_autofree char *last = strpbrk(name, ":<(") ? name_last_part(name) : NULL;
    return ID_KEY(id_of_text(last ? last : name));
}

static void settle_node(struct call_graph *graph, guint32 number, GHashTable *originals)
{
    struct call_node *node = CALL_NODE(graph, number);
    for (int i = 0; i < LONGEST_ALIAS_CHAIN; i++)
        node->aliasee = CALL_NODE(graph, node->aliasee)->aliasee;
    node->original = number;
    node->copy = node->namesake = NO_NODE;
    gpointer text = ID_KEY(id_add_text(id_add_number(node->file, node->line), node->name));
    guint32 first =
        node->file && node->name ? GPOINTER_TO_UINT(g_hash_table_lookup(originals, text)) : 0;
    if (first) {
        node->original = first - 1;
        node->copy = CALL_NODE(graph, first - 1)->copy;
        CALL_NODE(graph, first - 1)->copy = number;
        return;
    }
    if (node->file)
        g_hash_table_insert(originals, text, GUINT_TO_POINTER(number + 1));
    if (!(node->flags & ENTITY_FUNCTION))
        return;
    g_autofree char *readable =
        !node->name && node->symbol[0] == '_' ? demangle(node->symbol, false) : NULL;
    gpointer key = namesake_key(node->name ?: readable ?: node->symbol);
    node->namesake = GPOINTER_TO_UINT(g_hash_table_lookup(graph->namesakes, key)) - 1;
    g_hash_table_insert(graph->namesakes, key, GUINT_TO_POINTER(number + 1));
}

static void add_references(struct call_graph *graph, guint position)
{
    static const enum call_kind kinds[] = {[REFERENCE_CALL] = CALL_DIRECT,
                                           [REFERENCE_INLINED_CALL] = CALL_DIRECT,
                                           [REFERENCE_ADDRESS] = CALL_ADDRESS,
                                           [REFERENCE_RETURNED_CALL] = CALL_DIRECT};
    const struct call_module *module = CALL_MODULE(graph, position);
    EACH_PACKED(struct reference_record, reference, &module->pack, CALLS_REFERENCES) {
        struct call_edge edge = {module_node(module, reference->author),
                                 module_node(module, reference->owner),
                                 module_node(module, reference->target),
                                 position,
                                 reference->kind < G_N_ELEMENTS(kinds) ? kinds[reference->kind]
                                                                       : CALL_NONE,
                                 reference->kind == REFERENCE_RETURNED_CALL,
                                 &reference->point,
                                 NULL};
        if (edge.author == NO_NODE || edge.owner == NO_NODE || edge.target == NO_NODE ||
            module->is_unused[reference->owner])
            continue;
        guint32 behind = CALL_NODE(graph, edge.target)->aliasee;
        if (behind != edge.target) { /* the alias is needed, and what it stands for is called */
            struct call_edge need = edge;
            need.kind = CALL_NONE;
            g_array_append_val(graph->edges, need);
            edge.target = behind;
        }
        g_array_append_val(graph->edges, edge);
    }
}

void join_modules(struct call_graph *graph, struct catalog *catalog)
{
    g_autoptr(GArray) definitions = ARRAY_OF(guint32);
    EACH(const struct module, module, catalog_modules(catalog)) {
        struct call_module joined = {.id = module->id};
        g_ptr_array_add(graph->packs,
                        module_pack(catalog->db, module->id, FACTS_CALLS, &joined.pack));
        add_nodes(graph, &joined, definitions);
        g_array_append_val(graph->modules, joined);
        g_hash_table_insert(graph->positions, ID_KEY(module->id),
                            GUINT_TO_POINTER(graph->modules->len));
    }
    drop_losers(graph, catalog, definitions);
    for (guint i = 0; i < graph->modules->len; i++)
        describe_nodes(graph, i);
    g_autoptr(GHashTable) originals = id_table_new(NULL);
    for (guint32 i = 0; i < graph->nodes->len; i++)
        settle_node(graph, i, originals);
    for (guint i = 0; i < graph->modules->len; i++)
        add_references(graph, i);
}
