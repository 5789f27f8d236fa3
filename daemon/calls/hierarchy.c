#include "daemon/calls/hierarchy.h"

#include <string.h>

#include "common/each.h"
#include "model/name.h"

/* Bounds a walk, which meets a class once for each path to it. */
enum { MOST_STEPS = 1 << 16, DEEPEST_BASE = 24 };

struct kin {
    struct class *class;
    gint32 offset; /* of the base in the derived class; or ANY_OFFSET */
};

struct vtable_entry {
    gint32 offset;
    guint32 slot, node;
};

struct declared_method {
    guint32 slot;
    const char *name;
};

struct class {
    hash_id key;
    bool is_defined;
    GArray *bases, *derived; /* struct kin */
    GArray *entries, *methods;
    const char *name; /* where a member points to it */
};

struct hierarchy_index {
    GHashTable *classes; /* by key */
    GPtrArray *listed;
    GHashTable *pointers; /* a member's key -> the class that it points to */
};

static void class_free(gpointer data)
{
    struct class *class = data;
    g_array_unref(class->bases);
    g_array_unref(class->derived);
    g_array_unref(class->entries);
    g_array_unref(class->methods);
    g_free(class);
}

static struct class *class_found(const struct hierarchy_index *index, hash_id key)
{
    return g_hash_table_lookup(index->classes, ID_KEY(key));
}

static struct class *class_for(struct hierarchy_index *index, hash_id key)
{
    if (!class_found(index, key)) {
        struct class made = {key,
                             false,
                             ARRAY_OF(struct kin),
                             ARRAY_OF(struct kin),
                             ARRAY_OF(struct vtable_entry),
                             ARRAY_OF(struct declared_method),
                             NULL};
        g_ptr_array_add(index->listed, g_memdup2(&made, sizeof made));
        g_hash_table_insert(index->classes, ID_KEY(key),
                            index->listed->pdata[index->listed->len - 1]);
    }
    return class_found(index, key);
}

static void add_fact(struct hierarchy_index *index, const struct call_module *module,
                     const struct hierarchy_record *fact, GHashTable *seen)
{
    guint32 node = fact->fact == CLASS_ENTRY ? module_node(module, fact->other) : 0;
    guint64 essence[] = {fact->class, fact->fact == CLASS_ENTRY ? node : fact->other, fact->offset,
                         fact->slot, fact->fact};
    if (node == NO_NODE ||
        !g_hash_table_add(seen, ID_KEY(id_add_bytes(0, essence, sizeof essence))))
        return;
    struct class *class = class_for(index, fact->class);
    const char *text = pack_text(&module->pack, fact->text);
    if (fact->fact == CLASS_DEFINED) {
        class->is_defined = true;
    } else if (fact->fact == CLASS_BASE && fact->other != fact->class) {
        struct class *base = class_for(index, fact->other);
        g_array_append_vals(class->bases, &(struct kin){base, fact->offset}, 1);
        g_array_append_vals(base->derived, &(struct kin){class, fact->offset}, 1);
    } else if (fact->fact == CLASS_METHOD && text) {
        g_array_append_vals(class->methods, &(struct declared_method){fact->slot, text}, 1);
    } else if (fact->fact == CLASS_POINTER) {
        class->name = text;
        g_hash_table_insert(index->pointers, ID_KEY(fact->other), class);
    } else if (fact->fact == CLASS_ENTRY) {
        g_array_append_vals(class->entries, &(struct vtable_entry){fact->offset, fact->slot, node},
                            1);
    }
}

struct hierarchy_index *hierarchy_new(const struct call_graph *graph)
{
    struct hierarchy_index index = {id_table_new(NULL), g_ptr_array_new_with_free_func(class_free),
                                    id_table_new(NULL)};
    g_autoptr(GHashTable) seen = id_table_new(NULL);
    EACH(const struct call_module, module, graph->modules)
        EACH_PACKED(struct hierarchy_record, fact, &module->pack, CALLS_CLASSES)
            add_fact(&index, module, fact, seen);
    return g_memdup2(&index, sizeof index);
}

void hierarchy_free(struct hierarchy_index *index)
{
    g_hash_table_unref(index->classes);
    g_ptr_array_unref(index->listed);
    g_hash_table_unref(index->pointers);
    g_free(index);
}

struct virtual_slot hierarchy_slot_of(const struct hierarchy_index *index,
                                      const struct call_module *module,
                                      const struct site_record *site, const char **class_name)
{
    const struct cell_record *member =
        site->class ? NULL : pack_record(&module->pack, CALLS_CELLS, site->cell);
    const struct class *class =
        member ? g_hash_table_lookup(index->pointers, ID_KEY(member->key)) : NULL;
    *class_name = class ? class->name : pack_text(&module->pack, site->via);
    return (struct virtual_slot){class ? class->key : site->class, site->offset, site->slot,
                                 site->signature};
}

static gint32 offset_sum(gint32 a, gint32 b)
{
    return a == ANY_OFFSET || b == ANY_OFFSET ? ANY_OFFSET : (gint32)((guint32)a + (guint32)b);
}

static const char *method_name(const struct class *class, gint32 offset, guint32 slot, int depth)
{
    EACH(const struct declared_method, method, class->methods)
        if (method->slot == slot && (offset == 0 || offset == ANY_OFFSET))
            return method->name;
    EACH(const struct kin, base, class->bases) {
        bool holds_it =
            offset == ANY_OFFSET || (base->offset != ANY_OFFSET && base->offset <= offset);
        const char *name =
            holds_it && depth < DEEPEST_BASE
                ? method_name(base->class, offset == ANY_OFFSET ? offset : offset - base->offset,
                              slot, depth + 1)
                : NULL;
        if (name)
            return name;
    }
    return NULL;
}

const char *hierarchy_method_name(const struct hierarchy_index *index, struct virtual_slot slot)
{
    const struct class *class = slot.class ? class_found(index, slot.class) : NULL;
    return class ? method_name(class, slot.offset, slot.slot, 0) : NULL;
}

/* _ZThn8_N1D1gEv and _ZTv0_n24_N1D1gEv lead to _ZN1D1gEv. */
static guint32 behind_thunk(const struct call_graph *graph, const struct call_node *thunk)
{
    const char *rest = g_str_has_prefix(thunk->symbol, "_ZT") ? thunk->symbol + strlen("_ZT") : "";
    size_t adjustments = *rest && strchr("hvc", *rest) ? strspn(rest, "hvcn0123456789_") : 0;
    if (!adjustments)
        return NO_NODE;
    g_autofree char *symbol = g_strconcat("_Z", rest + adjustments, NULL);
    const struct call_module *module =
        thunk->flags & ENTITY_LOCAL ? CALL_MODULE(graph, thunk->module) : NULL;
    for (guint32 i = 0; module && module_node(module, i) != NO_NODE; i++)
        if (strcmp(CALL_NODE(graph, module->nodes[i])->symbol, symbol) == 0)
            return module->nodes[i];
    return shared_node(graph, symbol);
}

struct overrider_search {
    const struct call_graph *graph;
    struct virtual_slot wanted;
    const char *name; /* of the method, where the offset does not tell which vtable is meant */
    GHashTable *visited;
    GArray *found;
};

static void take_entries(struct overrider_search *search, const struct class *class, gint32 offset)
{
    EACH(const struct vtable_entry, entry, class->entries) {
        if (entry->slot != search->wanted.slot || (offset != ANY_OFFSET && entry->offset != offset))
            continue;
        guint32 nodes[] = {CALL_NODE(search->graph, entry->node)->aliasee, NO_NODE};
        const struct call_node *node = CALL_NODE(search->graph, nodes[0]);
        bool is_declared =
            node->module == NO_NODE; /* a vtable declares a function without its type */
        if (search->wanted.signature && !is_declared &&
            !signatures_agree(search->wanted.signature, node->signature))
            continue;
        if (offset == ANY_OFFSET && search->name && !g_str_has_prefix(search->name, "operator") &&
            !strstr(node->symbol, search->name))
            continue;
        guint32 method = behind_thunk(search->graph, node);
        nodes[1] = method == NO_NODE ? method : CALL_NODE(search->graph, method)->aliasee;
        g_array_append_vals(search->found, nodes, nodes[1] == NO_NODE ? 1 : 2);
    }
}

static void search_down(struct overrider_search *search, const struct class *class, gint32 offset,
                        int depth)
{
    if (depth > DEEPEST_BASE || g_hash_table_size(search->visited) > MOST_STEPS ||
        !g_hash_table_add(search->visited, ID_KEY(id_add_number(class->key, offset))))
        return;
    take_entries(search, class, offset);
    EACH(const struct kin, derived, class->derived)
        search_down(search, derived->class, offset_sum(offset, derived->offset), depth + 1);
}

static int compare_nodes(gconstpointer a, gconstpointer b)
{
    return COMPARE(*(const guint32 *)a, *(const guint32 *)b);
}

/* A class that no module defines may have any bases. But one from a library does not derive from
 * the program's own. */
GArray *hierarchy_overriders(const struct call_graph *graph, struct virtual_slot slot)
{
    g_autoptr(GHashTable) visited = id_table_new(NULL);
    struct overrider_search search = {graph, slot, hierarchy_method_name(graph->classes, slot),
                                      visited, ARRAY_OF(guint32)};
    const struct class *own = slot.class ? class_found(graph->classes, slot.class) : NULL;
    if (own)
        search_down(&search, own, slot.offset, 0);
    EACH_POINTER(const struct class, class, graph->classes->listed) {
        if (!slot.class)
            take_entries(&search, class, ANY_OFFSET);
        else if (class->key && !class->is_defined &&
                 (class->entries->len || !own || !own->is_defined))
            search_down(&search, class, ANY_OFFSET, 0);
    }
    array_sort_unique(search.found, compare_nodes);
    return search.found;
}

static void add_slots_named(const struct class *class, const char *name, struct virtual_slot at,
                            int depth, GArray *slots)
{
    guint before = slots->len;
    EACH(const struct declared_method, method, class->methods) {
        at.slot = method->slot;
        if (strcmp(method->name, name) == 0)
            g_array_append_val(slots, at);
    }
    EACH(const struct kin, base, class->bases)
        if (depth < DEEPEST_BASE && (slots->len == before || base->offset != 0))
            add_slots_named(
                base->class, name,
                (struct virtual_slot){at.class, .offset = offset_sum(at.offset, base->offset)},
                depth + 1, slots);
}

GArray *hierarchy_slots_named(const struct hierarchy_index *index, hash_id class, const char *name)
{
    GArray *slots = ARRAY_OF(struct virtual_slot);
    if (class_found(index, class))
        add_slots_named(class_found(index, class), name, (struct virtual_slot){.class = class}, 0,
                        slots);
    return slots;
}

static bool derives_from(const struct class *class, hash_id base, int depth)
{
    if (!class || depth > DEEPEST_BASE)
        return false;
    EACH(const struct kin, each, class->bases)
        if (each->class->key == base || derives_from(each->class, base, depth + 1))
            return true;
    return false;
}

bool hierarchy_are_related(const struct hierarchy_index *index, hash_id a, hash_id b)
{
    return a == b || derives_from(class_found(index, a), b, 0) ||
           derives_from(class_found(index, b), a, 0);
}
