/* Types are matched by name. A name may have several types, as file-private structs and unnamed
 * enums do: then the equal ones cancel out, and the rest are matched by their members' names. */
#include "model/snapshot/diff.h"

#include "common/each.h"

static void changed_type_clear(gpointer changed)
{
    g_array_unref(((struct changed_type *)changed)->changes);
}

static void compare_pair(struct diff *diff, const struct outline *a, const struct outline *b)
{
    struct changed_type changed = {a, b, outline_changes(a, b), false};
    EACH(const struct change, change, changed.changes)
        changed.breaking |= change_is_breaking(change);
    if (changed.changes->len)
        g_array_append_val(diff->changed, changed);
    else
        changed_type_clear(&changed);
}

/* New: for each member name, a queue of the slots of `types` that have it. */
static GHashTable *index_members(GPtrArray *types)
{
    GHashTable *owners =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_queue_free);
    for (guint i = 0; i < types->len; i++) {
        const struct outline *type = types->pdata[i];
        EACH(const struct outline_member, member, type->members) {
            GQueue *slots = g_hash_table_lookup(owners, member->name);
            if (!slots)
                g_hash_table_insert(owners, (char *)member->name, slots = g_queue_new());
            g_queue_push_tail(slots, &types->pdata[i]);
        }
    }
    return owners;
}

/* Each member votes for the first type still unmatched that has one of its name. */
static const struct outline *take_likest(GHashTable *owners, const struct outline *type)
{
    g_autoptr(GHashTable) votes = g_hash_table_new(NULL, NULL);
    gpointer *best = NULL;
    guint most = 0;
    EACH(const struct outline_member, member, type->members) {
        GQueue *slots = g_hash_table_lookup(owners, member->name);
        gpointer *slot = NULL;
        while (slots && (slot = g_queue_peek_head(slots)) && !*slot)
            g_queue_pop_head(slots);
        guint count = slot ? GPOINTER_TO_UINT(g_hash_table_lookup(votes, slot)) + 1 : 0;
        g_hash_table_insert(votes, slot, GUINT_TO_POINTER(count));
        best = count > most ? slot : best;
        most = MAX(most, count);
    }
    return best ? g_steal_pointer(best) : NULL;
}

/* Both lists hold types of one name, and are emptied. */
static void match_namesakes(struct diff *diff, GPtrArray *before, GPtrArray *after)
{
    g_autoptr(GHashTable) owners = index_members(after);
    g_autoptr(GPtrArray) unmatched = g_ptr_array_new();
    EACH_POINTER(struct outline, type, before) {
        const struct outline *likest = take_likest(owners, type);
        if (likest)
            compare_pair(diff, type, likest);
        else
            g_ptr_array_add(type->name ? unmatched : diff->removed, type);
    }
    guint next = 0;
    for (guint i = 0; i < after->len; i++) {
        if (after->pdata[i] && next < unmatched->len)
            compare_pair(diff, unmatched->pdata[next++], after->pdata[i]);
        else if (after->pdata[i])
            g_ptr_array_add(diff->added, after->pdata[i]);
    }
    while (next < unmatched->len)
        g_ptr_array_add(diff->removed, unmatched->pdata[next++]);
    g_ptr_array_set_size(before, 0);
    g_ptr_array_set_size(after, 0);
}

static struct outline *type_at(const struct snapshot *snapshot, guint position)
{
    return position < snapshot->types->len ? snapshot->types->pdata[position] : NULL;
}

struct diff *diff_new(const struct snapshot *before, const struct snapshot *after)
{
    struct diff *diff = g_new(struct diff, 1);
    *diff = (struct diff){g_ptr_array_new(), g_ptr_array_new(), ARRAY_OF(struct changed_type)};
    g_array_set_clear_func(diff->changed, changed_type_clear);
    g_autoptr(GPtrArray) gone = g_ptr_array_new(), come = g_ptr_array_new();
    const struct outline *last = NULL;
    for (guint i = 0, j = 0; i < before->types->len || j < after->types->len;) {
        struct outline *a = type_at(before, i), *b = type_at(after, j);
        int order = a && b ? outline_compare(a, b) : COMPARE(!a, !b);
        i += order <= 0;
        j += order >= 0;
        if (order == 0)
            continue;
        struct outline *odd = order < 0 ? a : b;
        if (last && outline_compare_names(last, odd) != 0)
            match_namesakes(diff, gone, come);
        g_ptr_array_add(order < 0 ? gone : come, odd);
        last = odd;
    }
    match_namesakes(diff, gone, come);
    return diff;
}

void diff_free(struct diff *diff)
{
    g_ptr_array_unref(diff->added);
    g_ptr_array_unref(diff->removed);
    g_array_unref(diff->changed);
    g_free(diff);
}

static void put_types(cJSON *json, const char *key, const GPtrArray *types)
{
    cJSON *array = json_put_array(json, key);
    EACH_POINTER(const struct outline, type, types)
        cJSON_AddItemToArray(array, outline_type_json(type));
}

static void put_changed(cJSON *json, const struct changed_type *changed)
{
    json_put_text(json, "name", changed->after->name);
    json_put_flag(json, "breaking", changed->breaking);
    cJSON *changes = json_put_array(json, "changes");
    EACH(const struct change, change, changed->changes) {
        g_autofree char *words = change_as_history(change);
        cJSON_AddItemToArray(changes, json_string(words));
    }
    json_put(json, "old", outline_type_json(changed->before));
    json_put(json, "new", outline_type_json(changed->after));
}

cJSON *diff_json(const struct snapshot *before, const struct snapshot *after)
{
    g_autoptr(diff) found = diff_new(before, after);
    cJSON *json = cJSON_CreateObject();
    put_types(json, "added", found->added);
    put_types(json, "removed", found->removed);
    cJSON *list = json_put_array(json, "changed");
    EACH(const struct changed_type, changed, found->changed)
        put_changed(json_push_object(list), changed);
    if (!before->types->len || !after->types->len)
        cJSON_AddItemToArray(json_put_array(json, "notes"),
                             json_string("one side has no types, so no layout was compared"));
    return json;
}
