#include "daemon/catalog/fields.h"

#include <string.h>

/* Damaged input could nest so that the fields double at each level. */
enum { DEEPEST_FIELD = 32, MOST_FIELDS = 1 << 20 };

static struct type *type_by_value(struct catalog *catalog, const struct member *member)
{
    bool by_value = member->row.target && !(member->row.flags & MEMBER_POINTER);
    struct type *type = by_value ? member_target(catalog, member) : NULL;
    return type && type->row.kind != TYPE_ENUM ? type : NULL;
}

static const char *extend_path(struct catalog *catalog, const char *path, const char *name)
{
    if (!path || !name)
        return path ? path : name;
    return catalog_own(catalog, g_strconcat(path, ".", name, NULL));
}

static bool is_field(const struct member *member)
{
    return member->row.kind == MEMBER_FIELD || member->row.kind == MEMBER_VARIANT;
}

static void add_fields(struct catalog *catalog, struct type *type, const struct field *parent,
                       int depth, GPtrArray *fields)
{
    EACH(const struct member, member, type_layout(catalog, type)->members) {
        if (!is_field(member) || depth > DEEPEST_FIELD || fields->len > MOST_FIELDS)
            continue;
        struct type *inner = type_by_value(catalog, member);
        struct field *field = catalog_own(catalog, g_new(struct field, 1));
        *field =
            (struct field){extend_path(catalog, parent ? parent->path : NULL, member->row.name),
                           member, parent, inner && !inner->row.name ? inner : NULL,
                           (parent ? parent->bit_offset : 0) + member->row.bit_offset};
        g_ptr_array_add(fields, field);
        if (field->inner)
            add_fields(catalog, inner, field, depth + 1, fields);
    }
}

const GPtrArray *type_fields(struct catalog *catalog, struct type *type)
{
    if (!type->fields) {
        type->fields = catalog_own_pointers(catalog, g_ptr_array_new());
        add_fields(catalog, type, NULL, 0, type->fields);
        EACH_POINTER(struct field, field, type->fields)
            if (field->member->row.name)
                g_hash_table_insert(catalog->fields, ID_KEY(id_add_text(type->row.id, field->path)),
                                    field);
    }
    return type->fields;
}

const struct field *type_field(struct catalog *catalog, struct type *type, const char *path)
{
    type_fields(catalog, type);
    return g_hash_table_lookup(catalog->fields, ID_KEY(id_add_text(type->row.id, path)));
}

bool path_lies_in(const char *path, const char *outer)
{
    return !outer || (path && g_str_has_prefix(path, outer) && strchr(".", path[strlen(outer)]));
}

struct descent {
    struct catalog *catalog;
    const struct access_record *access;
    gint64 size;
    GArray *hits;
};

static bool is_touched(const struct descent *descent, const struct layout *layout,
                       const struct member *member, gint64 offset)
{
    const struct access_record *access = descent->access;
    gint64 start = member->row.bit_offset - offset, end = start + member->row.bit_size;
    bool last = member == &g_array_index(layout->members, struct member, layout->members->len - 1);
    if (member->row.bit_offset < 0 || start >= descent->size ||
        member->row.kind == MEMBER_VIRTUAL_BASE)
        return false;
    if (last && member->row.flags & MEMBER_ARRAY && start <= 0)
        return true;
    /* The bits that matter decide only between members that share the bytes touched. */
    bool alone = !(member->row.flags & MEMBER_BIT_FIELD) && start <= 0 && end >= descent->size;
    if (alone || descent->size > 64 || !access->bit_size)
        return end > MAX(start, 0);
    return MAX(start, access->first_bit) < MIN(end, access->end_bit);
}

static bool suits_exactly(const struct descent *descent, const struct member *member, gint64 offset)
{
    return offset == 0 && member->row.bit_size == descent->size &&
           !(member->row.flags & MEMBER_ARRAY);
}

/* The position of the first member that may hold the bit. */
static guint first_near(const struct layout *layout, gint64 offset)
{
    const struct member *members = (const struct member *)layout->members->data;
    guint first = 0;
    for (guint end = layout->ordered ? layout->members->len : 0; end > first + 1;) {
        guint middle = first + (end - first) / 2;
        if (members[middle].row.bit_offset <= offset)
            first = middle;
        else
            end = middle;
    }
    return first;
}

static void descend(const struct descent *descent, struct type *type, struct field_hit hit,
                    int depth);

static void enter_member(const struct descent *descent, const struct member *member,
                         struct field_hit hit, int depth)
{
    struct catalog *catalog = descent->catalog;
    struct type *inner = type_by_value(catalog, member);
    gint64 offset = hit.bit_offset - member->row.bit_offset;
    if (inner && member->row.flags & MEMBER_ARRAY && offset > 0 && inner->row.bit_size > 0)
        offset %= inner->row.bit_size;
    if (is_field(member))
        hit.path = extend_path(catalog, hit.path, member->row.name);
    /* An address is that of the outermost member which starts there. */
    bool goes_on = inner && (descent->access->kind != ACCESS_ADDRESS || offset != 0 ||
                             !member->row.name || hit.flags & ACCESS_IMPLIED);
    if (is_field(member) && hit.path && !(goes_on && !inner->row.name))
        g_array_append_val(descent->hits, hit);
    if (goes_on && inner->row.name)
        hit = (struct field_hit){inner, .flags = hit.flags};
    hit.bit_offset = offset;
    if (goes_on)
        descend(descent, inner, hit, depth + 1);
}

static void descend(const struct descent *descent, struct type *type, struct field_hit hit,
                    int depth)
{
    const struct access_record *access = descent->access;
    gint64 offset = hit.bit_offset;
    bool whole = type == hit.type && access->flags & ACCESS_WHOLE && offset <= 0 &&
                 (!access->bit_size || offset + descent->size >= type->row.bit_size);
    if (whole || !type_is_defined(type) || type->row.flags & TYPE_FROM_IR) {
        hit.flags |= whole ? ACCESS_WHOLE : 0;
        g_array_append_val(descent->hits, hit);
        return;
    }
    const struct layout *layout = type_layout(descent->catalog, type);
    int arms = 0, exact_arms = 0;
    EACH(const struct member, member, layout->members) {
        if (type->row.kind != TYPE_UNION)
            break;
        arms += is_touched(descent, layout, member, offset);
        exact_arms += suits_exactly(descent, member, offset);
    }
    hit.flags |= (exact_arms ? exact_arms : arms) > 1 ? ACCESS_AMBIGUOUS : 0;
    for (guint i = first_near(layout, offset); i < layout->members->len && depth < DEEPEST_FIELD;
         i++) {
        const struct member *member = &g_array_index(layout->members, struct member, i);
        if (descent->hits->len > MOST_FIELDS ||
            (layout->ordered && member->row.bit_offset >= offset + descent->size))
            break;
        if (exact_arms ? suits_exactly(descent, member, offset)
                       : is_touched(descent, layout, member, offset))
            enter_member(descent, member, hit, depth);
    }
}

void access_hits(struct catalog *catalog, struct type *type, const struct pack *usage,
                 const struct access_record *access, GArray *hits)
{
    struct field_hit hit = {type, .flags = access->flags};
    if (access->flags & ACCESS_BY_OFFSET) {
        hit.flags &= ACCESS_AMBIGUOUS | ACCESS_IMPLIED;
        hit.bit_offset = access->field;
        descend(&(struct descent){catalog, access, MAX(access->bit_size, 1), hits}, type, hit, 0);
    } else {
        hit.path = pack_text(usage, access->field);
        g_array_append_val(hits, hit);
    }
}
