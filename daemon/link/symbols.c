#include "daemon/link/symbols.h"

static void add_mention(struct symbol_table *table, GHashTable *shared, const char *name,
                        struct mention *mention)
{
    bool internal = mention->record->linkage == LINKAGE_INTERNAL;
    guint number = internal ? 0 : GPOINTER_TO_UINT(g_hash_table_lookup(shared, name));
    if (number) {
        struct symbol *symbol = &g_array_index(table->symbols, struct symbol, number - 1);
        symbol->last = symbol->last->next = mention;
        return;
    }
    g_array_append_vals(table->symbols, &(struct symbol){name, mention, mention}, 1);
    if (!internal)
        g_hash_table_insert(shared, (char *)name, GUINT_TO_POINTER(table->symbols->len));
}

struct symbol_table *symbol_table_read(struct db *db, const GArray *modules)
{
    struct symbol_table *table = g_new0(struct symbol_table, 1);
    table->symbols = ARRAY_OF(struct symbol);
    table->blobs = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    table->mentions = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) shared = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < modules->len; i++) {
        GBytes *blob = module_blob(db, g_array_index(modules, struct module, i).id, BLOB_SYMBOLS);
        g_ptr_array_add(table->blobs, blob);
        struct pack pack;
        if (!pack_open(&pack, &symbols_shape, blob))
            db_fail_damaged(db, "a module's symbols cannot be read");
        struct mention *mention = g_new(struct mention, pack.sections[SYMBOL_RECORDS].count);
        g_ptr_array_add(table->mentions, mention);
        EACH_PACKED(struct symbol_record, record, &pack, SYMBOL_RECORDS) {
            const char *name = pack_text(&pack, record->name);
            *mention = (struct mention){record, i, NULL};
            if (name)
                add_mention(table, shared, name, mention++);
        }
    }
    return table;
}

void symbol_table_free(struct symbol_table *table)
{
    g_array_unref(table->symbols);
    g_ptr_array_unref(table->blobs);
    g_ptr_array_unref(table->mentions);
    g_free(table);
}

enum strength mention_strength(const struct mention *mention)
{
    if (!(mention->record->flags & SYMBOL_DEFINED))
        return STRENGTH_DECLARED;
    switch (mention->record->linkage) {
    case LINKAGE_AVAILABLE_EXTERNALLY:
        return STRENGTH_BORROWED;
    case LINKAGE_LINKONCE:
    case LINKAGE_LINKONCE_ODR:
        return STRENGTH_LINKONCE;
    case LINKAGE_WEAK:
    case LINKAGE_WEAK_ODR:
    case LINKAGE_APPENDING:
        return STRENGTH_WEAK;
    case LINKAGE_COMMON:
        return STRENGTH_COMMON;
    default:
        return STRENGTH_STRONG;
    }
}

static bool beats(const struct mention *later, const struct mention *earlier)
{
    if (later->record->flags & earlier->record->flags & SYMBOL_IN_COMDAT)
        return false;
    if (earlier->record->linkage == LINKAGE_EXTERN_WEAK)
        return true;
    return mention_strength(later) > mention_strength(earlier);
}

const struct mention *symbol_winner(const struct symbol *symbol)
{
    const struct mention *winner = symbol->first;
    EACH_MENTION(mention, symbol)
        if (beats(mention, winner))
            winner = mention;
    return winner;
}

bool symbol_is_duplicate(const struct symbol *symbol)
{
    guint alone = 0;
    bool in_comdat = false, comdat_is_strong = false;
    EACH_MENTION(mention, symbol) {
        bool strong = mention_strength(mention) == STRENGTH_STRONG;
        if (!(mention->record->flags & SYMBOL_IN_COMDAT)) {
            alone += strong;
        } else if (!in_comdat) { /* later copies of the comdat are dropped whole */
            in_comdat = true;
            comdat_is_strong = strong;
        }
    }
    return alone + comdat_is_strong > 1;
}
