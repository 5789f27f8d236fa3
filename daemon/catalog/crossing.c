#include "daemon/catalog/crossing.h"

#include <string.h>

#include "daemon/catalog/layout.h"
#include "facts/symbols.h"
#include "facts/usage.h"

/* One module's external symbol. Those of one name form a list. */
struct link {
    gint64 module;
    guint next; /* a position plus one, or 0 */
    bool defined, strong;
};

struct linkage {
    struct catalog *catalog;
    GArray *links;
    GHashTable *first_links; /* by the hash of the name */
    GHashTable *mains;       /* by module */
};

/* A type that is, holds or points to a variant. */
struct carrier {
    struct type *type;
    const struct carrier *inner; /* NULL for the variant */
};

struct search {
    struct linkage *linkage;
    struct catalog *catalog;
    GHashTable *variant_of; /* by module */
    GHashTable *followed;   /* an inline function has a copy in many modules of one variant */
    GArray *crossings;
};

struct linkage *linkage_new(struct catalog *catalog)
{
    struct linkage *linkage = g_new(struct linkage, 1);
    *linkage = (struct linkage){catalog, ARRAY_OF(struct link), NULL, id_table_new(NULL)};
    return linkage;
}

void linkage_free(struct linkage *linkage)
{
    g_array_unref(linkage->links);
    g_clear_pointer(&linkage->first_links, g_hash_table_unref);
    g_hash_table_unref(linkage->mains);
    g_free(linkage);
}

static bool is_strong(const struct symbol_record *symbol)
{
    return symbol->flags & SYMBOL_DEFINED && symbol->linkage == LINKAGE_EXTERNAL;
}

bool linkage_defines_main(struct linkage *linkage, gint64 module)
{
    gpointer known;
    if (g_hash_table_lookup_extended(linkage->mains, ID_KEY(module), NULL, &known))
        return known;
    g_autoptr(GBytes) bytes = module_blob(linkage->catalog->db, module, BLOB_SYMBOLS);
    struct pack symbols;
    pack_open(&symbols, &symbols_shape, bytes);
    bool found = false;
    EACH_PACKED(struct symbol_record, symbol, &symbols, SYMBOL_RECORDS)
        found |= is_strong(symbol) && g_strcmp0(pack_text(&symbols, symbol->name), "main") == 0;
    g_hash_table_insert(linkage->mains, ID_KEY(module), GINT_TO_POINTER(found));
    return found;
}

static void read_links(struct linkage *linkage, gint64 module)
{
    g_autoptr(GBytes) bytes = module_blob(linkage->catalog->db, module, BLOB_SYMBOLS);
    struct pack symbols;
    pack_open(&symbols, &symbols_shape, bytes);
    EACH_PACKED(struct symbol_record, symbol, &symbols, SYMBOL_RECORDS) {
        if (symbol->linkage == LINKAGE_INTERNAL)
            continue;
        gpointer name = ID_KEY(id_of_text(pack_text(&symbols, symbol->name)));
        struct link link = {module,
                            GPOINTER_TO_UINT(g_hash_table_lookup(linkage->first_links, name)),
                            symbol->flags & SYMBOL_DEFINED, is_strong(symbol)};
        g_array_append_val(linkage->links, link);
        g_hash_table_insert(linkage->first_links, name, GUINT_TO_POINTER(linkage->links->len));
    }
}

static const struct link *link_at(const struct linkage *linkage, guint next)
{
    return next ? &g_array_index(linkage->links, struct link, next - 1) : NULL;
}

static const struct link *first_link(struct linkage *linkage, const char *symbol)
{
    if (!linkage->first_links) {
        linkage->first_links = id_table_new(NULL);
        EACH(const struct module, module, catalog_modules(linkage->catalog))
            read_links(linkage, module->id);
    }
    gpointer first = g_hash_table_lookup(linkage->first_links, ID_KEY(id_of_text(symbol)));
    return link_at(linkage, GPOINTER_TO_UINT(first));
}

/* Whether another module's version of a carrier still has a member that leads on. */
static bool carries(struct catalog *catalog, struct type *twin, const struct carrier *carrier)
{
    const struct type_row *inner = &carrier->inner->type->row;
    if (twin == carrier->type || !inner->name) /* an unnamed type's key changes with its layout */
        return true;
    EACH(const struct member, member, type_layout(catalog, twin)->members)
        if (member->row.target == inner->key)
            return true;
    return false;
}

/* A module that only declares a carrier cannot see what is inside it. */
static bool sees_inside(struct catalog *catalog, const struct carrier *carrier, gint64 module)
{
    for (; carrier->inner; carrier = carrier->inner) {
        bool defines = !carrier->type->row.name;
        EACH_POINTER(struct type, twin, catalog_resolve(catalog, carrier->type->row.key))
            defines |= type_is_defined(twin) && id_set_has(type_modules(catalog, twin), module) &&
                       carries(catalog, twin, carrier);
        if (!defines)
            return false;
    }
    return true;
}

static void follow_symbol(struct search *search, const struct carrier *carrier, gint64 module,
                          const char *symbol, struct crossing crossing)
{
    guint64 path[] = {carrier->type->row.id, crossing.definer->type->row.id, id_of_text(symbol)};
    gpointer key = ID_KEY(id_add_bytes(0, path, sizeof path));
    if (g_hash_table_contains(search->followed, key))
        return;
    const struct link *first = first_link(search->linkage, symbol), *own = first;
    while (own && own->module != module)
        own = link_at(search->linkage, own->next);
    if (!own || !own->defined)
        return;
    g_hash_table_add(search->followed, key);
    for (const struct link *link = first; link; link = link_at(search->linkage, link->next)) {
        crossing.user = g_hash_table_lookup(search->variant_of, ID_KEY(link->module));
        if (crossing.user && crossing.user != crossing.definer && !(link->strong && own->strong) &&
            sees_inside(search->catalog, carrier, link->module)) {
            crossing.name = g_string_chunk_insert_const(search->catalog->strings, crossing.name);
            g_array_append_val(search->crossings, crossing);
        }
    }
}

static void follow_module(struct search *search, const struct carrier *carrier, gint64 module)
{
    g_autoptr(GBytes) bytes = module_blob(search->catalog->db, module, BLOB_USAGE);
    struct pack usage;
    pack_open(&usage, &usage_shape, bytes);
    struct pack_section uses = usage_of_subject(&usage, USAGE_USES, carrier->type->row.id);
    EACH_RECORD(const struct use_record, use, uses.records, uses.count) {
        const struct user_record *user = pack_record(&usage, USAGE_USERS, use->user);
        const char *symbol = user ? pack_text(&usage, user->symbol) : NULL;
        if (!symbol || !(user->is_global || use->how & HOW_SIGNATURE))
            continue;
        const char *name = pack_text(&usage, user->name);
        follow_symbol(search, carrier, module, symbol,
                      (struct crossing){
                          .definer = g_hash_table_lookup(search->variant_of, ID_KEY(module)),
                          .name = name ? name : symbol,
                          .is_global = user->is_global,
                          .carrier = carrier->inner ? carrier->type : NULL,
                      });
    }
}

static void follow_carrier(struct search *search, const struct carrier *carrier)
{
    g_autoptr(GArray) modules = catalog_mentions(search->catalog, carrier->type->row.id);
    EACH(const gint64, module, modules)
        if (g_hash_table_contains(search->variant_of, ID_KEY(*module)) &&
            sees_inside(search->catalog, carrier, *module))
            follow_module(search, carrier, *module);
}

/* Whether modules on two sides define a type of this name. Only such a type can carry. */
static bool is_shared(const struct search *search, const struct type *type)
{
    const struct variant *side = NULL;
    EACH_POINTER(struct type, twin, catalog_resolve(search->catalog, type->row.key))
        EACH(const gint64, module, type_modules(search->catalog, twin)) {
            const struct variant *own = g_hash_table_lookup(search->variant_of, ID_KEY(*module));
            if (own && side && own != side)
                return true;
            side = own ? own : side;
        }
    return !type->row.name;
}

static void add_carrier(GPtrArray *carriers, struct type *type, const struct carrier *inner)
{
    g_ptr_array_add(carriers, g_memdup2(&(struct carrier){type, inner}, sizeof(struct carrier)));
}

/* New: the variants, and then what leads to them, nearest first. */
static GPtrArray *find_carriers(const struct search *search, const GArray *variants)
{
    GPtrArray *carriers = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) seen = id_table_new(NULL), opened = id_table_new(NULL);
    EACH(const struct variant, variant, variants) {
        g_hash_table_add(seen, ID_KEY(variant->type->row.id));
        add_carrier(carriers, variant->type, NULL);
    }
    for (guint i = 0; i < carriers->len; i++) {
        const struct carrier *inner = carriers->pdata[i];
        if (!g_hash_table_add(opened, ID_KEY(inner->type->row.key)))
            continue;
        g_autoptr(GArray) ids =
            type_ids_referring_to(search->catalog->db, inner->type->row.key, true);
        id_set_normalize(ids);
        EACH(const hash_id, id, ids) {
            struct type *outer = catalog_type(search->catalog, *id);
            if (outer && g_hash_table_add(seen, ID_KEY(*id)) && is_shared(search, outer))
                add_carrier(carriers, outer, inner);
        }
    }
    return carriers;
}

static int compare_sides(const struct crossing *a, const struct crossing *b)
{
    int order = COMPARE(a->definer, b->definer);
    return order ? order : COMPARE(a->user, b->user);
}

static int compare_crossings(gconstpointer left, gconstpointer right)
{
    const struct crossing *a = left, *b = right;
    int order = COMPARE(a->carrier != NULL, b->carrier != NULL);
    order = order ? order : compare_sides(a, b);
    return order ? order : strcmp(a->name, b->name);
}

GArray *crossings_find(struct linkage *linkage, const GArray *variants)
{
    g_autoptr(GHashTable) variant_of = id_table_new(NULL), followed = id_table_new(NULL);
    EACH(struct variant, variant, variants)
        EACH(const gint64, module, variant->modules)
            g_hash_table_insert(variant_of, ID_KEY(*module), variant);
    g_autoptr(GArray) all = ARRAY_OF(struct crossing);
    struct search search = {linkage, linkage->catalog, variant_of, followed, all};
    g_autoptr(GPtrArray) carriers = find_carriers(&search, variants);
    EACH_POINTER(const struct carrier, carrier, carriers)
        follow_carrier(&search, carrier);
    g_array_sort(all, compare_crossings);
    GArray *firsts = ARRAY_OF(struct crossing);
    EACH(const struct crossing, crossing, all)
        if (crossing == (struct crossing *)all->data || compare_sides(crossing - 1, crossing) != 0)
            g_array_append_vals(firsts, crossing, 1);
    return firsts;
}
