#include "daemon/catalog/virtual_bases.h"

#include "common/each.h"

/* Bounds the walks over a hierarchy, which repeats a base once for each path to it. */
enum { MOST_STEPS = 1 << 12 };

struct hierarchy {
    struct catalog *catalog;
    struct layout *complete;
    GPtrArray *order; /* the complete class's members for virtual bases, as they are allocated */
    GPtrArray *primaries; /* virtual bases that share the vtable pointer of another base */
    int steps;
};

static struct member *virtual_member(const struct layout *layout, hash_id target)
{
    EACH(struct member, member, layout->members)
        if (member->row.kind == MEMBER_VIRTUAL_BASE && member->row.target == target)
            return member;
    return NULL;
}

static const struct layout *layout_of_base(struct catalog *catalog, const struct member *member)
{
    struct type *base = member_is_base(member) ? member_target(catalog, member) : NULL;
    return base ? type_layout(catalog, base) : NULL;
}

void virtual_bases_collect(struct catalog *catalog, struct type *type, struct layout *layout)
{
    for (guint i = 0, declared = layout->members->len; i < declared; i++) {
        const struct layout *base =
            layout_of_base(catalog, &g_array_index(layout->members, struct member, i));
        if (!base)
            continue;
        EACH(const struct member, inherited, base->members) {
            if (inherited->row.kind != MEMBER_VIRTUAL_BASE ||
                virtual_member(layout, inherited->row.target))
                continue;
            struct member member = *inherited;
            member.owner = type;
            member.row.bit_offset = UNKNOWN;
            g_array_append_val(layout->members, member);
        }
    }
}

static void survey(struct hierarchy *hierarchy, const struct layout *layout)
{
    if (layout != hierarchy->complete && layout->primary_virtual_base)
        g_ptr_array_add(hierarchy->primaries, layout->primary_virtual_base);
    EACH(const struct member, member, layout->members) {
        const struct layout *base = layout_of_base(hierarchy->catalog, member);
        struct member *shared = member->row.kind == MEMBER_VIRTUAL_BASE
                                    ? virtual_member(hierarchy->complete, member->row.target)
                                    : NULL;
        if (shared && g_ptr_array_find(hierarchy->order, shared, NULL))
            continue;
        if (shared)
            g_ptr_array_add(hierarchy->order, shared);
        if (base && base->dynamic && hierarchy->steps++ < MOST_STEPS)
            survey(hierarchy, base);
    }
}

static bool is_indirect_primary(const struct hierarchy *hierarchy, const struct member *member)
{
    return g_ptr_array_find(hierarchy->primaries, member_target(hierarchy->catalog, member), NULL);
}

/* A class with no vtable pointer of its own, and no ordinary base with one, shares that of a
 * virtual base which holds nothing else. */
static const struct member *choose_primary(const struct hierarchy *hierarchy)
{
    EACH(const struct member, member, hierarchy->complete->members) {
        const struct layout *base = layout_of_base(hierarchy->catalog, member);
        if (member->row.kind == MEMBER_VPTR ||
            (member->row.kind == MEMBER_BASE && base && base->dynamic))
            return NULL;
    }
    const struct member *second_best = NULL;
    EACH_POINTER(const struct member, member, hierarchy->order) {
        const struct layout *base = layout_of_base(hierarchy->catalog, member);
        if (!base || !base->dynamic || base->base_bits != 8 * (gint64)base->base_align ||
            base->base_bits > 64)
            continue;
        if (!is_indirect_primary(hierarchy, member))
            return member;
        second_best = second_best ? second_best : member;
    }
    return second_best;
}

/* Places the primary virtual bases of a subobject that starts at `offset`. */
static void place_primaries(struct hierarchy *hierarchy, const struct layout *layout, gint64 offset)
{
    if (!layout || !layout->dynamic || hierarchy->steps++ > 2 * MOST_STEPS)
        return;
    struct type *primary = layout->primary_virtual_base;
    struct member *shared = primary ? virtual_member(hierarchy->complete, primary->row.key) : NULL;
    if (shared && shared->row.bit_offset == UNKNOWN) {
        shared->row.bit_offset = offset;
        place_primaries(hierarchy, type_layout(hierarchy->catalog, primary), offset);
    }
    EACH(const struct member, member, layout->members)
        if (member->row.kind == MEMBER_BASE)
            place_primaries(hierarchy, layout_of_base(hierarchy->catalog, member),
                            offset + member->row.bit_offset);
}

static gint64 round_up(gint64 bits, int align)
{
    gint64 unit = 8 * (gint64)align;
    return (bits + unit - 1) / unit * unit;
}

/* Returns where the data ends, or UNKNOWN. */
static gint64 allocate(struct hierarchy *hierarchy, gint64 end)
{
    place_primaries(hierarchy, hierarchy->complete, 0);
    EACH_POINTER(struct member, member, hierarchy->order) {
        const struct layout *base = layout_of_base(hierarchy->catalog, member);
        if (!base || base->base_bits == UNKNOWN || base->base_align <= 0)
            return UNKNOWN;
        if (member->row.bit_offset != UNKNOWN || is_indirect_primary(hierarchy, member))
            continue;
        member->row.bit_offset = base->base_bits ? round_up(end, base->base_align) : 0;
        end = MAX(end, member->row.bit_offset + base->base_bits);
        place_primaries(hierarchy, base, member->row.bit_offset);
    }
    return end;
}

void virtual_bases_place(struct catalog *catalog, struct type *type, struct layout *layout)
{
    if (!layout->dynamic)
        return;
    g_autoptr(GPtrArray) order = g_ptr_array_new(), primaries = g_ptr_array_new();
    struct hierarchy hierarchy = {catalog, layout, order, primaries, 0};
    survey(&hierarchy, layout);
    const struct member *primary = choose_primary(&hierarchy);
    if (primary && layout->base_bits != UNKNOWN) {
        layout->primary_virtual_base = member_target(catalog, primary);
        layout->base_bits = MAX(layout->base_bits, primary->row.bit_size);
        layout->base_align = MAX(layout->base_align, primary->align);
    }
    gint64 end = layout->base_bits == UNKNOWN ? UNKNOWN : allocate(&hierarchy, layout->base_bits);
    if (end == UNKNOWN || layout->align <= 0 || round_up(end, layout->align) != type->row.bit_size)
        EACH_POINTER(struct member, member, order)
            member->row.bit_offset = UNKNOWN;
}
