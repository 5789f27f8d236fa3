#include "daemon/analysis/accesses.h"

#include <string.h>

#include "daemon/catalog/subjects.h"

struct access_gathering {
    struct catalog *catalog;
    struct type *type;
    const char *field;
    GArray *hits, *list, *modules;
};

const char *access_kind_name(enum access_kind kind)
{
    static const char *const names[] = {"read", "write", "address"};
    return names[MIN(kind, ACCESS_ADDRESS)];
}

/* The fields of a type without a name are recorded as paths of the type that holds it. */
static const char *path_within(struct catalog *catalog, const struct field_hit *hit,
                               const struct type *type)
{
    const struct field *field = hit->path ? type_field(catalog, hit->type, hit->path) : NULL;
    for (const struct field *outer = field ? field->parent : NULL; outer; outer = outer->parent)
        if (outer->inner == type)
            return field->path + (outer->path ? strlen(outer->path) + 1 : 0);
    return NULL;
}

/* False when the hit is not about the type asked for. */
static bool read_hit(const struct access_gathering *gathering, const struct field_hit *hit,
                     const struct route *route, struct access *access)
{
    struct catalog *catalog = gathering->catalog;
    access->whole = hit->flags & ACCESS_WHOLE;
    access->field = hit->path;
    if (hit->type == gathering->type) {
        access->bit_offset = hit->path || access->whole ? UNKNOWN : hit->bit_offset;
        return true;
    }
    if (!access->whole)
        return !gathering->type->row.name &&
               (access->field = path_within(catalog, hit, gathering->type));
    /* A copy of a holder copies this type too. */
    while (route && route->type != hit->type)
        route = route->next;
    return route != NULL;
}

static void gather(void *owner, gint64 module, const struct pack *usage, const void *record,
                   const struct subject_meaning *meaning)
{
    struct access_gathering *gathering = owner;
    struct catalog *catalog = gathering->catalog;
    const struct access_record *source = record;
    bool may_matter = !meaning->route->next || source->flags & (ACCESS_WHOLE | ACCESS_BY_OFFSET) ||
                      !gathering->type->row.name;
    const struct user_record *user = pack_record(usage, USAGE_USERS, source->user);
    if (!may_matter || meaning->pointer || source->flags & ACCESS_IMPLIED || !user ||
        !pack_text(usage, user->name))
        return;
    access_hits(catalog, meaning->route->type, usage, source, g_array_set_size(gathering->hits, 0));
    EACH(const struct field_hit, hit, gathering->hits) {
        struct access access = {gathering->type, .bit_offset = UNKNOWN, .kind = source->kind,
                                .ambiguous = meaning->ambiguous || hit->flags & ACCESS_AMBIGUOUS,
                                .column = source->column};
        if (!read_hit(gathering, hit, meaning->route, &access))
            continue;
        if (gathering->field &&
            (access.whole || (access.field && path_lies_in(gathering->field, access.field))))
            access.field = gathering->field;
        if (!path_lies_in(access.field, gathering->field))
            continue;
        access.field =
            access.field ? g_string_chunk_insert_const(catalog->strings, access.field) : NULL;
        access.function =
            g_string_chunk_insert_const(catalog->strings, pack_text(usage, user->name));
        access.location = catalog_location(catalog, usage_file(usage, source->file), source->line);
        g_array_append_val(gathering->list, access);
        g_array_append_val(gathering->modules, module);
    }
}

static int compare_accesses(gconstpointer left, gconstpointer right)
{
    const struct access *a = left, *b = right;
    int order = location_compare(&a->location, &b->location);
    order = order ? order : COMPARE(a->column, b->column);
    order = order ? order : text_compare(a->function, b->function);
    order = order ? order : text_compare(a->field, b->field);
    order = order ? order : COMPARE(a->bit_offset, b->bit_offset);
    order = order ? order : COMPARE(a->kind, b->kind);
    order = order ? order : COMPARE(a->whole, b->whole);
    return order ? order : COMPARE(a->type->row.id, b->type->row.id);
}

static int certain_first(gconstpointer a, gconstpointer b)
{
    return COMPARE(((const struct access *)a)->ambiguous, ((const struct access *)b)->ambiguous);
}

void accesses_normalize(GArray *accesses)
{
    g_array_sort(accesses, certain_first); /* the next sort is stable, and keeps the first */
    array_sort_unique(accesses, compare_accesses);
}

/* Only modules that know the type, or touch it, have a say. */
static enum precision precision_for(struct catalog *catalog, struct type *type, GArray *modules)
{
    if (type->row.flags & TYPE_FROM_IR)
        return PRECISION_NONE;
    if (!module_count(catalog->db, catalog->program, PRECISION_INFERRED) &&
        !module_count(catalog->db, catalog->program, PRECISION_NONE))
        return PRECISION_EXACT;
    const GArray *holders = type_modules(catalog, type);
    g_array_append_vals(modules, holders->data, holders->len);
    EACH(const gint64, module, modules)
        if (catalog_module(catalog, *module)->precision != PRECISION_EXACT)
            return PRECISION_INFERRED;
    return PRECISION_EXACT;
}

struct accesses catalog_accesses(struct catalog *catalog, struct type *type, const char *field)
{
    g_autoptr(GPtrArray) types = g_ptr_array_new();
    g_ptr_array_add(types, type);
    g_autoptr(GPtrArray) routes = catalog_routes(catalog, types, REACH_HOLDERS);
    g_autoptr(GArray) hits = ARRAY_OF(struct field_hit), modules = id_set_new();
    GArray *list = catalog_own_array(catalog, ARRAY_OF(struct access));
    struct access_gathering gathering = {catalog, type, field, hits, list, modules};
    if (type->row.kind != TYPE_ENUM)
        usage_visit_routes(catalog, routes,
                           &(struct usage_visitor){USAGE_ACCESSES, gather, &gathering});
    accesses_normalize(list);
    return (struct accesses){list, precision_for(catalog, type, modules)};
}
