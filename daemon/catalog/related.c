#include "daemon/catalog/related.h"

#include "common/each.h"

/* From about here, reading all postings at once is quicker than asking for each type's. */
enum { MANY_TYPES = 2000 };
enum { BY_VALUE = 1U << RELATION_BASE | 1U << RELATION_EMBEDS };

enum relation member_relation(const struct member *member)
{
    if (member_is_base(member))
        return RELATION_BASE;
    return member->row.flags & MEMBER_POINTER ? RELATION_POINTS : RELATION_EMBEDS;
}

static bool is_looked_through(const struct type *type)
{
    return !type->row.name && type->row.kind != TYPE_ENUM;
}

static void add_targets(struct catalog *catalog, struct type *type, enum relation relation,
                        GHashTable *seen, GPtrArray *found)
{
    EACH(const struct member, member, type_layout(catalog, type)->members) {
        g_autoptr(GPtrArray) targets = member_targets(catalog, member);
        EACH_POINTER(struct type, target, targets) {
            if (member_relation(member) == RELATION_EMBEDS && is_looked_through(target)) {
                if (g_hash_table_add(seen, target))
                    add_targets(catalog, target, relation, seen, found);
            } else if (member_relation(member) == relation) {
                g_ptr_array_add(found, target);
            }
        }
    }
}

GPtrArray *type_targets(struct catalog *catalog, struct type *type, enum relation relation)
{
    GPtrArray *found = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    add_targets(catalog, type, relation, seen, found);
    types_normalize(found);
    return found;
}

/* Whether `source` has a member that leads to `type` in one of `relations`, a set of bits. */
static bool refers_to(struct catalog *catalog, struct type *source, const struct type *type,
                      hash_id reference, unsigned relations)
{
    EACH(const struct member, member, type_layout(catalog, source)->members) {
        if (member->row.target != reference || !(relations & 1U << member_relation(member)))
            continue;
        g_autoptr(GPtrArray) targets = member_targets(catalog, member);
        if (g_ptr_array_find(targets, type, NULL))
            return true;
    }
    return false;
}

static GPtrArray *direct_sources(struct catalog *catalog, struct type *type, unsigned relations)
{
    GPtrArray *found = g_ptr_array_new();
    EACH(const hash_id, reference, type_references(catalog, type)) {
        g_autoptr(GArray) ids =
            type_ids_referring_to(catalog->db, *reference, relations & ~BY_VALUE);
        /* The index alone settles it, unless the name has variants or the kind of member matters.
         */
        bool settled = (relations & BY_VALUE) == BY_VALUE && ids->len &&
                       catalog_resolve(catalog, *reference)->len == 1;
        EACH(const hash_id, id, ids) {
            struct type *source = catalog_type(catalog, *id);
            if (source && type_is_listed(catalog, source) &&
                (settled || refers_to(catalog, source, type, *reference, relations)))
                g_ptr_array_add(found, source);
        }
    }
    types_normalize(found);
    return found;
}

static void add_named_holders(struct catalog *catalog, struct type *type, GHashTable *seen,
                              GPtrArray *found)
{
    if (!g_hash_table_add(seen, type))
        return;
    g_autoptr(GPtrArray) holders = is_looked_through(type)
                                       ? direct_sources(catalog, type, 1U << RELATION_EMBEDS)
                                       : g_ptr_array_new();
    if (!holders->len)
        g_ptr_array_add(found, type);
    EACH_POINTER(struct type, holder, holders)
        add_named_holders(catalog, holder, seen, found);
}

GPtrArray *type_sources(struct catalog *catalog, struct type *type, enum relation relation)
{
    GPtrArray *found = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) sources = direct_sources(catalog, type, 1U << relation);
    EACH_POINTER(struct type, source, sources)
        add_named_holders(catalog, source, seen, found);
    types_normalize(found);
    return found;
}

static void add_routes(struct catalog *catalog, const GPtrArray *types, const struct route *next,
                       GHashTable *seen, GPtrArray *routes)
{
    EACH_POINTER(struct type, type, types) {
        struct route route = {type, next, routes->len};
        if (g_hash_table_add(seen, type))
            g_ptr_array_add(routes, catalog_own(catalog, g_memdup2(&route, sizeof route)));
    }
}

static const GPtrArray *direct_holders(struct catalog *catalog, struct type *type)
{
    if (!type->holders)
        type->holders = catalog_own_pointers(catalog, direct_sources(catalog, type, BY_VALUE));
    return type->holders;
}

GPtrArray *catalog_routes(struct catalog *catalog, const GPtrArray *types, enum reach reach)
{
    GPtrArray *routes = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    add_routes(catalog, types, NULL, seen, routes);
    for (guint i = 0; reach != REACH_DIRECT && i < routes->len; i++) {
        if (routes->len > MANY_TYPES)
            catalog_preload(catalog);
        const struct route *route = routes->pdata[i];
        g_autoptr(GPtrArray) sources =
            reach == REACH_POINTERS
                ? direct_sources(catalog, route->type, BY_VALUE | 1U << RELATION_POINTS)
                : NULL;
        add_routes(catalog, sources ? sources : direct_holders(catalog, route->type), route, seen,
                   routes);
    }
    return routes;
}

GHashTable *types_by_holder(struct catalog *catalog, const GPtrArray *types)
{
    GHashTable *held = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    EACH_POINTER(struct type, type, types) {
        for (g_ptr_array_add(pending, type); pending->len;) {
            struct type *holder = g_ptr_array_steal_index_fast(pending, pending->len - 1);
            GPtrArray *parts = g_hash_table_lookup(held, holder);
            if (!parts)
                g_hash_table_insert(held, holder, parts = g_ptr_array_new());
            else if (parts->pdata[parts->len - 1] == type)
                continue;
            g_ptr_array_add(parts, type);
            g_ptr_array_extend(pending, (GPtrArray *)direct_holders(catalog, holder), NULL, NULL);
        }
    }
    return held;
}

GHashTable *types_with_parts(struct catalog *catalog, const GPtrArray *types)
{
    GHashTable *found = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) pending = g_ptr_array_copy((GPtrArray *)types, NULL, NULL);
    while (pending->len) {
        struct type *type = g_ptr_array_steal_index_fast(pending, pending->len - 1);
        if (!g_hash_table_add(found, type))
            continue;
        EACH(const struct member, member, type_layout(catalog, type)->members)
            if (member->row.target && member_relation(member) != RELATION_POINTS)
                g_ptr_array_extend_and_steal(pending, member_targets(catalog, member));
    }
    return found;
}
