#include "model/symbols.h"

const struct pack_shape symbols_shape = {
    {NODE_WIDTHS, [SYMBOL_RECORDS] = sizeof(struct symbol_record)}};

const char *symbol_kind_name(enum symbol_kind kind)
{
    static const char *const names[] = {"function", "variable", "alias", "ifunc"};
    return names[MIN(kind, SYMBOL_IFUNC)];
}

const char *symbol_linkage_name(enum symbol_linkage linkage)
{
    static const char *const names[] = {
        "external",    "available_externally",
        "linkonce",    "linkonce_odr",
        "weak",        "weak_odr",
        "common",      "appending",
        "extern_weak", "internal",
    };
    return names[MIN(linkage, LINKAGE_INTERNAL)];
}

/* The rule is that of LLVM's linker, which takes one module after another:
 *
 *     a.ll:  $v = comdat any    @v = linkonce_odr global i32 1, comdat    (and a use of @v)
 *     b.ll:  $v = comdat any    @v = weak_odr global i32 2, comdat
 *
 * b's @v is the stronger, but the comdat is settled first: a's copy is there already, so all of b's
 * is discarded, and v is 1. Without the use, a's copy would never be linked, and v would be 2. */

/* One module's copy of a comdat. */
struct comdat_copy {
    enum comdat_choice choice;
    bool is_larger;  /* than what the link has so far under the comdat's name */
    bool idle;       /* the link would take none of its members */
    GSList *members; /* their struct mention */
};

enum strength record_strength(const struct symbol_record *record)
{
    if (!(record->flags & SYMBOL_DEFINED))
        return STRENGTH_DECLARED;
    switch (record->linkage) {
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

enum strength mention_strength(const struct mention *mention)
{
    return record_strength(mention->record);
}

static struct symbol *find(const struct symbol_table *table, const char *name)
{
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(table->by_name, name));
    return number ? &g_array_index(table->symbols, struct symbol, number - 1) : NULL;
}

const struct symbol *symbol_table_find(const struct symbol_table *table, const char *name)
{
    return find(table, name);
}

const struct pack *mention_pack(const struct symbol_table *table, const struct mention *mention)
{
    return &g_array_index(table->packs, struct pack, mention->module);
}

/* Returns the position of its symbol. */
static guint add_mention(struct symbol_table *table, const char *name, struct mention *mention)
{
    bool internal = mention->record->linkage == LINKAGE_INTERNAL;
    struct symbol *symbol = internal ? NULL : find(table, name);
    bool asked_for = mention->record->flags & SYMBOL_REFERENCED || (symbol && !symbol->last->idle);
    mention->idle = !asked_for && (internal || mention_strength(mention) <= STRENGTH_LINKONCE);
    if (symbol) {
        symbol->last = symbol->last->next = mention;
        return symbol - (struct symbol *)table->symbols->data;
    }
    g_array_append_vals(table->symbols, &(struct symbol){name, mention, mention, mention}, 1);
    if (!internal)
        g_hash_table_insert(table->by_name, (char *)name, GUINT_TO_POINTER(table->symbols->len));
    return table->symbols->len - 1;
}

static bool beats(const struct mention *later, const struct mention *earlier)
{
    enum strength strength = mention_strength(later), rival = mention_strength(earlier);
    if (later->discarded)
        return false;
    if (earlier->discarded)
        return strength > STRENGTH_BORROWED;
    if (earlier->record->linkage == LINKAGE_EXTERN_WEAK)
        return true;
    if (strength != rival)
        return strength > rival;
    if (strength == STRENGTH_COMMON)
        return later->record->size > earlier->record->size;
    return strength != STRENGTH_DECLARED && earlier->idle && !later->idle;
}

static void copy_free(gpointer copy)
{
    g_slist_free(((struct comdat_copy *)copy)->members);
    g_free(copy);
}

static GHashTable *copies_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, NULL, copy_free);
}

/* Of the symbol's last mention. */
static void note_member(GHashTable *copies, const char *comdat, const struct symbol *symbol)
{
    struct mention *member = symbol->last;
    struct comdat_copy *copy = g_hash_table_lookup(copies, comdat);
    if (!copy) {
        copy = g_new(struct comdat_copy, 1);
        *copy = (struct comdat_copy){member->record->comdat_choice, .idle = true};
        g_hash_table_insert(copies, (char *)comdat, copy);
    }
    copy->idle &= member->idle || (symbol->winner != member && !beats(member, symbol->winner));
    if (g_str_equal(symbol->name, comdat))
        copy->is_larger = member->record->size > symbol->winner->record->size;
    /* LLVM renames a static that clashes, and links it whenever something refers to it. */
    if (member->record->linkage != LINKAGE_INTERNAL)
        copy->members = g_slist_prepend(copy->members, member);
}

static bool replaces(const struct comdat_copy *later, const struct comdat_copy *earlier)
{
    if (earlier->idle)
        return !later->idle;
    bool by_size = later->choice == COMDAT_LARGEST || earlier->choice == COMDAT_LARGEST;
    return by_size && later->is_larger;
}

static void discard(const struct comdat_copy *copy)
{
    for (const GSList *member = copy->members; member; member = member->next)
        ((struct mention *)member->data)->discarded = true;
}

/* Takes the copy, if it is the one to keep. */
static gboolean offer_copy(gpointer name, gpointer offered, gpointer chosen)
{
    struct comdat_copy *copy = offered, *earlier = g_hash_table_lookup(chosen, name);
    bool is_kept = !earlier || replaces(copy, earlier);
    if (earlier)
        discard(is_kept ? earlier : copy);
    if (is_kept) {
        copy->idle &= !earlier;
        g_hash_table_insert(chosen, name, copy);
    }
    return is_kept;
}

/* `chosen` has, by name, the struct comdat_copy that the link has so far. */
static void add_module(struct symbol_table *table, GHashTable *chosen, GBytes *bytes)
{
    struct pack pack;
    pack_open(&pack, &symbols_shape, bytes);
    struct mention *mention = g_new(struct mention, pack.sections[SYMBOL_RECORDS].count);
    g_ptr_array_add(table->mentions, mention);
    g_ptr_array_add(table->bytes, g_bytes_ref(bytes));
    g_autoptr(GHashTable) copies = copies_new();
    g_autoptr(GArray) mentioned = ARRAY_OF(guint);
    EACH_PACKED(struct symbol_record, record, &pack, SYMBOL_RECORDS) {
        const char *name = pack_text(&pack, record->name),
                   *comdat = pack_text(&pack, record->comdat);
        if (!name)
            continue;
        *mention = (struct mention){.record = record, .module = table->packs->len};
        guint position = add_mention(table, name, mention++);
        g_array_append_val(mentioned, position);
        if (comdat && record->comdat_choice != COMDAT_ALL)
            note_member(copies, comdat, &g_array_index(table->symbols, struct symbol, position));
    }
    g_hash_table_foreach_steal(copies, offer_copy, chosen);
    EACH(const guint, position, mentioned) {
        struct symbol *symbol = &g_array_index(table->symbols, struct symbol, *position);
        if (beats(symbol->last, symbol->winner))
            symbol->winner = symbol->last;
    }
    g_array_append_val(table->packs, pack);
}

struct symbol_table *symbol_table_new(const GPtrArray *modules)
{
    struct symbol_table *table = g_new(struct symbol_table, 1);
    *table = (struct symbol_table){
        .symbols = ARRAY_OF(struct symbol),
        .packs = ARRAY_OF(struct pack),
        .by_name = g_hash_table_new(g_str_hash, g_str_equal),
        .bytes = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref),
        .mentions = g_ptr_array_new_with_free_func(g_free),
    };
    g_autoptr(GHashTable) chosen = copies_new();
    EACH_POINTER(GBytes, bytes, modules)
        add_module(table, chosen, bytes);
    g_assert(table->packs->len == modules->len);
    return table;
}

void symbol_table_free(struct symbol_table *table)
{
    g_array_unref(table->symbols);
    g_array_unref(table->packs);
    g_hash_table_unref(table->by_name);
    g_ptr_array_unref(table->bytes);
    g_ptr_array_unref(table->mentions);
    g_free(table);
}

bool mention_is_final(const struct mention *mention)
{
    return !mention->discarded && mention_strength(mention) == STRENGTH_STRONG &&
           !(mention->record->flags & SYMBOL_IN_ASSEMBLY);
}

bool symbol_is_duplicate(const struct symbol *symbol)
{
    guint finals = 0;
    EACH_MENTION(mention, symbol)
        finals += mention_is_final(mention);
    return finals > 1;
}
