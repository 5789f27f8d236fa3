#include "daemon/catalog/layout.h"

#include <string.h>

#include "common/each.h"
#include "daemon/catalog/virtual_bases.h"
#include "model/graph/spelling.h"

enum { DEEPEST_NESTING = 256 };

bool member_is_base(const struct member *member)
{
    return member->row.kind == MEMBER_BASE || member->row.kind == MEMBER_VIRTUAL_BASE;
}

GPtrArray *member_targets(struct catalog *catalog, const struct member *member)
{
    GPtrArray *targets = g_ptr_array_new();
    if (!member->row.target)
        return targets;
    const GPtrArray *all = catalog_resolve(catalog, member->row.target);
    bool sized = member->row.kind == MEMBER_FIELD && member->row.bit_size != UNKNOWN &&
                 !(member->row.flags & (MEMBER_POINTER | MEMBER_ARRAY | MEMBER_BIT_FIELD));
    for (int near_only = all->len > 1; near_only >= 0 && !targets->len; near_only--)
        EACH_POINTER(struct type, type, all)
            if ((all->len == 1 || !sized || type->row.bit_size == member->row.bit_size) &&
                (!near_only ||
                 id_sets_meet(type_modules(catalog, type), type_modules(catalog, member->owner))))
                g_ptr_array_add(targets, type);
    return targets;
}

struct type *member_target(struct catalog *catalog, const struct member *member)
{
    g_autoptr(GPtrArray) targets = member_targets(catalog, member);
    return targets->len == 1 ? targets->pdata[0] : NULL;
}

struct type_node *member_node(struct catalog *catalog, const struct member *member)
{
    struct type *owner = member->declarer;
    if (member->row.node && !owner->member_nodes) {
        struct pack pack;
        GBytes *bytes = nodes_of_type(catalog->db, owner->row.id);
        g_ptr_array_add(catalog->owned_bytes, bytes);
        pack_open(&pack, &nodes_shape, bytes);
        owner->member_nodes = nodes_unpack(catalog->graph, &pack);
    }
    return node_numbered(owner->member_nodes, member->row.node);
}

char *member_declaration(struct catalog *catalog, const struct member *member, const char *name)
{
    if (member->row.kind == MEMBER_ENUMERATOR)
        return NULL;
    /* A node says "struct" for a class too, since modules may disagree on the word. */
    const struct type *target = member_target(catalog, member);
    bool is_class =
        target && target->row.name && (member_is_base(member) || target->row.kind == TYPE_CLASS);
    return spell_declaration(member_node(catalog, member), name, is_class ? SPELL_NO_STRUCT : 0);
}

/* For a class that no module defines, LLVM's struct still tells the alignment. */
static int align_from_ir(struct catalog *catalog, const struct type *type)
{
    int align = UNKNOWN;
    g_autoptr(GArray) ties = sightings_of_source(catalog->db, type->row.key, catalog->strings);
    EACH(const struct sighting_row, tie, ties)
        if (catalog_holds(catalog, tie->id))
            align = MAX(align, (int)ir_type_align(catalog->db, tie->ir_type));
    return align ? align : UNKNOWN;
}

static int member_align(struct catalog *catalog, const struct member *member)
{
    if (!member->row.target || member->row.flags & MEMBER_POINTER)
        return MAX(member->row.align, 1);
    g_autoptr(GPtrArray) targets = member_targets(catalog, member);
    int align = 0;
    EACH_POINTER(struct type, target, targets) {
        const struct layout *inner =
            target->row.kind == TYPE_ENUM ? NULL : type_layout(catalog, target);
        int own = 1;
        if (inner)
            own = member->row.kind == MEMBER_BASE ? inner->base_align : inner->align;
        align = align && align != own ? UNKNOWN : own;
    }
    return align > 0 || member->row.align ? MAX(align, (int)member->row.align) : UNKNOWN;
}

/* The lowest offset at which a member other than `base` starts within `extent` bits of it. */
static gint64 room_for(const GArray *members, const struct member *base, gint64 extent)
{
    EACH(const struct member, other, members) {
        gint64 distance = other->row.bit_offset - base->row.bit_offset;
        if (other != base && other->row.bit_size != 0 && distance >= (extent > 8) &&
            distance < extent)
            extent = distance;
    }
    return extent;
}

static void measure_bases(struct catalog *catalog, struct layout *layout)
{
    EACH(struct member, member, layout->members) {
        layout->dynamic |=
            member->row.kind == MEMBER_VPTR || member->row.kind == MEMBER_VIRTUAL_BASE;
        if (!member_is_base(member))
            continue;
        struct type *base = member_target(catalog, member);
        const struct layout *inner = base ? type_layout(catalog, base) : NULL;
        layout->partly_declared |= !inner || inner->partly_declared;
        layout->dynamic |= inner && inner->dynamic;
        member->row.bit_size = inner ? inner->base_bits : UNKNOWN;
    }
    EACH(struct member, member, layout->members)
        if (member->row.kind == MEMBER_BASE)
            member->row.bit_size = room_for(layout->members, member, member->row.bit_size);
}

static bool sits_aligned(const struct member *member, int align)
{
    gint64 unit = 8 * (gint64)MIN(align, member->align), offset = member->row.bit_offset;
    if (unit <= 0 || offset < 0)
        return true;
    if (!(member->row.flags & MEMBER_BIT_FIELD))
        return offset % unit == 0;
    /* Only packing lets a bit-field cross a boundary of its type. */
    return align == 1 || align < member->align || member->row.bit_size > unit ||
           offset % unit + member->row.bit_size <= unit;
}

static bool allows_align(const struct type *type, const GArray *members, int align)
{
    EACH(const struct member, member, members)
        if (!sits_aligned(member, align))
            return false;
    return type->row.bit_size % (8 * (gint64)align) == 0;
}

/* Debug info has no word for "packed", so this takes the largest alignment that the offsets and the
 * size allow, halving from that of the widest member:
 *
 *     struct { char c; int i; }   i at 4, size 8:  4
 *     the same, #pragma pack(2)   i at 2, size 6:  4 is ruled out, so 2, and it counts as packed
 *     struct { int i; } packed    i at 0, size 4:  4, since nothing shows the packing
 *
 * A member of unknown alignment leaves the whole unknown, unless its place rules out a wider one.
 */
static void find_align(const struct type *type, struct layout *layout)
{
    int natural = 1, of_base = 1;
    EACH(const struct member, member, layout->members) {
        natural = MAX(natural, member->align);
        if (member->row.kind != MEMBER_VIRTUAL_BASE)
            of_base = MAX(of_base, member->align);
    }
    int align = natural;
    while (align > 1 && !allows_align(type, layout->members, align))
        align /= 2;
    layout->packed = align < natural || (type->row.align && (int)type->row.align < natural);
    EACH(const struct member, member, layout->members) {
        gint64 bits = type->row.bit_size | MAX(member->row.bit_offset, 0) |
                      (member->row.kind == MEMBER_FIELD ? member->row.bit_size : 0);
        if (member->align == UNKNOWN && member->row.bit_size != 0 && (bits & -bits) / 8 > natural)
            align = UNKNOWN;
    }
    layout->align = type->row.align ? (int)type->row.align : align;
    layout->base_align = type->row.align ? layout->align : MIN(of_base, layout->align);
}

static int compare_extents(gconstpointer left, gconstpointer right)
{
    const struct hole *a = left, *b = right;
    return COMPARE(a->bit_offset, b->bit_offset);
}

static void find_holes(const struct type *type, struct layout *layout)
{
    g_autoptr(GArray) extents = ARRAY_OF(struct hole);
    bool all_placed = true;
    gint64 previous_end = 0;
    layout->ordered = true;
    EACH(const struct member, member, layout->members) {
        layout->ordered &=
            member->row.bit_offset >= previous_end && member->row.bit_size != UNKNOWN;
        previous_end = member->row.bit_offset + member->row.bit_size;
        all_placed &= member->row.bit_offset != UNKNOWN;
        if (member->row.bit_offset != UNKNOWN)
            g_array_append_vals(extents,
                                &(struct hole){member->row.bit_offset, member->row.bit_size}, 1);
    }
    g_array_sort(extents, compare_extents);
    gint64 end = 0, unused = 0, open_from = UNKNOWN;
    all_placed &= type->row.bit_size != UNKNOWN;
    bool complete = all_placed;
    EACH(const struct hole, extent, extents) {
        struct hole hole = {end, extent->bit_offset - end};
        if (hole.bit_size > 0 && open_from == UNKNOWN && (all_placed || end > 0)) {
            g_array_append_val(layout->holes, hole);
            unused += hole.bit_size;
        }
        if (extent->bit_size == UNKNOWN || extent->bit_offset > open_from)
            open_from = extent->bit_size == UNKNOWN ? extent->bit_offset : UNKNOWN;
        complete &= extent->bit_size != UNKNOWN;
        end = MAX(end, extent->bit_offset + MAX(extent->bit_size, 0));
    }
    gint64 tail = MAX(type->row.bit_size - end, 0);
    /* Room that no member explains may hold members, or virtual bases, that no module describes. */
    bool unexplained =
        extents->len ? layout->partly_declared && tail >= 8 * MAX(layout->align, 8) : tail > 8;
    layout->tail_bits = all_placed && open_from == UNKNOWN && !unexplained ? tail : UNKNOWN;
    layout->padding_bytes = complete && !unexplained ? (unused + tail) / 8 : UNKNOWN;
}

static gint64 extent_as_base(const struct type *type, const struct layout *layout)
{
    gint64 end = 0;
    EACH(const struct member, member, layout->members) {
        if (member->row.kind == MEMBER_VIRTUAL_BASE)
            continue;
        if (member->row.bit_size == UNKNOWN)
            return UNKNOWN;
        end = MAX(end, member->row.bit_offset + member->row.bit_size);
    }
    return end == 0 || type->row.flags & TYPE_NOT_POD ? (end + 7) / 8 * 8 : type->row.bit_size;
}

/* DWARF has no size for a member of a class that another unit defines. */
static gint64 size_from_target(struct catalog *catalog, const struct member *member)
{
    const struct type *target = member_target(catalog, member);
    if (!target || !type_is_defined(target) || target->row.bit_size == UNKNOWN)
        return UNKNOWN;
    guint64 bits = target->row.bit_size;
    for (struct type_node *node = node_bare(member_node(catalog, member));
         node && node->shape == SHAPE_ARRAY; node = node_bare(node->base))
        EACH_RECORD(const struct node_member, dimension, node->members, node->member_count)
            if (dimension->bit_size < 0 ||
                __builtin_mul_overflow(bits, (guint64)dimension->bit_size, &bits))
                return UNKNOWN;
    return bits_or_unknown(bits);
}

static void read_members(struct catalog *catalog, struct type *type, GArray *members)
{
    g_autoptr(GArray) rows = members_of_type(catalog->db, type->row.id, catalog->strings);
    EACH(const struct member_row, row, rows) {
        struct member member = {*row, type, type, UNKNOWN};
        if (row->kind != MEMBER_ENUMERATOR)
            member.align = member_align(catalog, &member);
        if (row->kind == MEMBER_FIELD && row->bit_size == UNKNOWN && !(row->flags & MEMBER_POINTER))
            member.row.bit_size = size_from_target(catalog, &member);
        g_array_append_val(members, member);
    }
}

static void work_out(struct catalog *catalog, struct type *type, struct layout *layout)
{
    if (!type_is_defined(type)) {
        layout->align = layout->base_align = align_from_ir(catalog, type);
        layout->base_bits = type->row.bit_size;
        return;
    }
    layout->partly_declared = false;
    read_members(catalog, type, layout->members);
    if (type->row.kind == TYPE_ENUM) {
        layout->align =
            type->row.align ? (int)type->row.align : (int)MAX(type->row.bit_size / 8, 1);
        layout->tail_bits = layout->padding_bytes = 0;
        return;
    }
    measure_bases(catalog, layout);
    layout->base_bits = extent_as_base(type, layout);
    virtual_bases_collect(catalog, type, layout);
    find_align(type, layout);
    virtual_bases_place(catalog, type, layout);
    if (!(type->row.flags & TYPE_VARIANT))
        find_holes(type, layout);
}

const struct layout *type_layout(struct catalog *catalog, struct type *type)
{
    if (type->layout)
        return type->layout;
    /* Types from different modules can seem to contain each other: the inner one sees this. */
    struct layout unknown = {
        .members = catalog_own_array(catalog, ARRAY_OF(struct member)),
        .holes = catalog_own_array(catalog, ARRAY_OF(struct hole)),
        .tail_bits = UNKNOWN,
        .padding_bytes = UNKNOWN,
        .align = UNKNOWN,
        .base_bits = UNKNOWN,
        .base_align = UNKNOWN,
        .partly_declared = true,
    };
    type->layout = catalog_own(catalog, g_memdup2(&unknown, sizeof unknown));
    struct layout layout = unknown;
    layout.members = catalog_own_array(catalog, ARRAY_OF(struct member));
    if (++catalog->depth <= DEEPEST_NESTING)
        work_out(catalog, type, &layout);
    catalog->depth--;
    *type->layout = layout;
    return type->layout;
}
