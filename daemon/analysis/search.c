#include "daemon/analysis/search.h"

#include <string.h>

#include "daemon/catalog/fields.h"
#include "daemon/catalog/related.h"
#include "model/name.h"
#include "store/type.h"

/* A field's name in this many stored types, live or not, is too common to tell anything. */
enum { COMMON_FIELD = 64 };

struct search_candidate {
    struct name_row row;
    enum { FIT_WHOLE, FIT_START, FIT_INSIDE } fit;
    size_t length;
};

static int best_first(gconstpointer left, gconstpointer right)
{
    const struct search_candidate *a = left, *b = right;
    int order = COMPARE(a->fit, b->fit);
    order = order ? order : COMPARE(a->length, b->length);
    order = order ? order : strcmp(a->row.name, b->row.name);
    return order ? order : COMPARE(a->row.type, b->row.type);
}

/* New and sorted. What the query has around its last part, a scope or arguments, must be there. */
static GArray *find_candidates(struct catalog *catalog, const char *query, bool scattered)
{
    g_autofree char *part = name_last_part(query);
    g_autoptr(GArray) rows = names_containing(catalog->db, part, scattered, catalog->strings);
    GArray *candidates = ARRAY_OF(struct search_candidate);
    EACH(const struct name_row, row, rows) {
        /* A template's value_type and the like would drown the rest. */
        if ((row->alias && strchr(row->name, '<')) ||
            (strcmp(part, query) != 0 && !strcasestr(row->name, query)))
            continue;
        g_autofree char *last = name_is_plain(row->name) ? NULL : name_last_part(row->name);
        const char *word = last ? last : row->name;
        struct search_candidate candidate = {*row, FIT_INSIDE, strlen(row->name)};
        if (g_ascii_strncasecmp(word, part, strlen(part)) == 0)
            candidate.fit = word[strlen(part)] ? FIT_START : FIT_WHOLE;
        g_array_append_val(candidates, candidate);
    }
    g_array_sort(candidates, best_first);
    return candidates;
}

static void add_matches(struct catalog *catalog, const struct name_row *row, GHashTable *seen,
                        GArray *matches)
{
    if (row->alias ? !catalog_holds(catalog, row->alias) : !catalog_type(catalog, row->type))
        return;
    EACH_POINTER(struct type, type, catalog_resolve(catalog, row->type))
        if (type_is_defined(type) && type_location(type).file && g_hash_table_add(seen, type))
            g_array_append_vals(matches, &(struct search_match){type, row->name}, 1);
}

GArray *catalog_search(struct catalog *catalog, const char *query, guint most)
{
    GArray *matches = ARRAY_OF(struct search_match);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (int scattered = 0; scattered <= 1 && !matches->len; scattered++) {
        g_autoptr(GArray) candidates = find_candidates(catalog, query, scattered);
        EACH(const struct search_candidate, candidate, candidates)
            if (matches->len < most)
                add_matches(catalog, &candidate->row, seen, matches);
    }
    return g_array_set_size(matches, MIN(matches->len, most));
}

/* The fields of a type without a name count as those of the types that hold it. */
static void add_owners(struct catalog *catalog, struct type *type, const char *name, GArray *owners)
{
    g_autoptr(GPtrArray) holders =
        type->row.name ? g_ptr_array_new() : type_sources(catalog, type, RELATION_EMBEDS);
    if (!holders->len)
        g_ptr_array_add(holders, type);
    EACH_POINTER(struct type, holder, holders)
        EACH_POINTER(const struct field, field, type_fields(catalog, holder))
            if (field->member->owner == type && g_strcmp0(field->member->row.name, name) == 0)
                g_array_append_vals(owners, &(struct field_owner){holder, field->path}, 1);
}

GArray *catalog_field_owners(struct catalog *catalog, const char *name, guint most)
{
    GArray *owners = ARRAY_OF(struct field_owner);
    g_autoptr(GArray) ids = type_ids_with_member(catalog->db, name, MEMBER_FIELD, COMMON_FIELD);
    if (ids->len == COMMON_FIELD)
        return owners;
    EACH(const hash_id, id, ids) {
        struct type *type = owners->len <= most ? catalog_type(catalog, *id) : NULL;
        if (type && g_ptr_array_find((GPtrArray *)catalog_resolve(catalog, *id), type, NULL))
            add_owners(catalog, type, name, owners);
    }
    return g_array_set_size(owners, owners->len > most ? 0 : owners->len);
}
