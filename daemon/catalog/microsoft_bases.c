#include "common/each.h"
#include "daemon/catalog/virtual_bases.h"
#include "model/packing.h"

/* Stands before a virtual base whose methods a class with a constructor overrides. */
enum { DISPLACEMENT_BITS = 32 };

/* Whether the class starts, or ends, with something of no size. */
static bool has_empty_edge(struct catalog *catalog, const struct layout *layout, bool at_start,
                           int *steps)
{
    const struct layout *edge = NULL;
    bool edge_is_virtual = false, has_table = false;
    EACH(const struct member, member, layout->members) {
        struct type *inner =
            member->row.flags & MEMBER_POINTER ? NULL : member_target(catalog, member);
        const struct layout *part =
            inner && inner->row.kind != TYPE_ENUM ? type_layout(catalog, inner) : NULL;
        if (part && at_start && member->row.kind == MEMBER_BASE &&
            (!edge || (part->has_own_vtable && !has_table))) {
            edge = part;
            has_table = part->has_own_vtable;
        } else if (part && !at_start &&
                   (!edge_is_virtual || member->row.kind == MEMBER_VIRTUAL_BASE)) {
            edge = part;
            edge_is_virtual = member->row.kind == MEMBER_VIRTUAL_BASE;
        }
    }
    return layout->own_bits == 0 || (edge && (*steps)++ < MOST_HIERARCHY_STEPS &&
                                     has_empty_edge(catalog, edge, at_start, steps));
}

void microsoft_add_table_pointer(struct catalog *catalog, struct type *type, struct layout *layout)
{
    gint64 bits = 8 * (gint64)type_rules(catalog, type).pointer, after = 0, before = G_MAXINT64;
    gint64 widest = bits; /* a vtable pointer moves all else by this much */
    EACH(const struct member, member, layout->members)
        if (member->row.kind != MEMBER_VIRTUAL_BASE)
            widest = MAX(widest, 8 * (gint64)member->align);
    const struct layout *previous = NULL;
    guint position = 0;
    for (guint i = 0; i < layout->members->len; i++) {
        const struct member *member = &g_array_index(layout->members, struct member, i);
        const struct layout *base =
            member->row.kind == MEMBER_BASE ? layout_of_base(catalog, member) : NULL;
        if (member->row.kind == MEMBER_BASE &&
            (!base || base->has_virtual_bases || base->own_bits == UNKNOWN))
            return;
        /* It follows the base that is declared last, which need not lie last. */
        if (base && base->own_bits)
            after = member->row.bit_offset + base->own_bits;
        else if (base && previous && has_empty_edge(catalog, previous, false, &(int){0}))
            after += 8;
        else if (member->row.kind == MEMBER_VPTR)
            after = after < widest ? after + widest : after;
        else if (member->row.kind == MEMBER_FIELD)
            before = MIN(before, member->row.bit_offset);
        previous = base ? base : previous;
        position = member->row.kind == MEMBER_FIELD ? position : i + 1;
    }
    struct member pointer = {{MEMBER_VPTR, MEMBER_POINTER, bits / 8, "_vbptr",
                              .bit_offset = align_up(after, bits), .bit_size = bits},
                             type,
                             type,
                             (int)(bits / 8)};
    bool fits = pointer.row.bit_offset + bits <= before;
    EACH(const struct member, member, layout->members)
        fits &= member->row.kind != MEMBER_BASE || !member->row.bit_size ||
                member->row.bit_offset >= pointer.row.bit_offset + bits ||
                member->row.bit_offset + member->row.bit_size <= pointer.row.bit_offset;
    if (!fits) /* as under #pragma pack */
        pointer.row.bit_offset = UNKNOWN;
    layout->has_hidden_parts = !fits;
    g_array_insert_val(layout->members, position, pointer);
}

/* A base's own virtual bases come before it. */
static void list_in_order(struct catalog *catalog, struct layout *complete,
                          const struct layout *layout, GPtrArray *order, int *steps)
{
    EACH(const struct member, member, layout->members) {
        const struct layout *base =
            member->declarer == member->owner ? layout_of_base(catalog, member) : NULL;
        if (base && base->has_virtual_bases && (*steps)++ < MOST_HIERARCHY_STEPS)
            list_in_order(catalog, complete, base, order, steps);
        struct member *shared = base && member->row.kind == MEMBER_VIRTUAL_BASE
                                    ? virtual_member(complete, member->row.target)
                                    : NULL;
        if (shared && !g_ptr_array_find(order, shared, NULL))
            g_ptr_array_add(order, shared);
    }
}

/* Returns the size that the class would have. */
static gint64 allocate(struct catalog *catalog, const struct layout *layout, const GPtrArray *order,
                       bool displaces, int *steps)
{
    gint64 end = layout->own_bits;
    const struct layout *previous = NULL;
    EACH_POINTER(struct member, member, order) {
        const struct layout *base = layout_of_base(catalog, member);
        if (!base || base->own_bits == UNKNOWN || base->align <= 0)
            return UNKNOWN;
        if ((displaces && base->has_own_vtable) ||
            (previous && has_empty_edge(catalog, previous, false, steps) &&
             has_empty_edge(catalog, base, true, steps)))
            end = align_up(end, DISPLACEMENT_BITS) + DISPLACEMENT_BITS;
        member->row.bit_offset = align_up(end, 8 * (gint64)MIN(base->align, layout->align));
        end = member->row.bit_offset + base->own_bits;
        previous = base;
    }
    return end;
}

/* A 32-bit class is not rounded up after its virtual bases. */
static bool has_size(const struct type *type, const struct layout *layout, gint64 end)
{
    return end != UNKNOWN && (type->row.bit_size == end ||
                              type->row.bit_size == align_up(end, 8 * (gint64)layout->align));
}

void microsoft_bases_place(struct catalog *catalog, struct type *type, struct layout *layout)
{
    g_autoptr(GPtrArray) order = g_ptr_array_new();
    int steps = 0;
    if (layout->own_bits == UNKNOWN || layout->align <= 0)
        return;
    list_in_order(catalog, layout, layout, order, &steps);
    gint64 most = allocate(catalog, layout, order, true, &steps);
    bool is_displaced = !has_size(type, layout, allocate(catalog, layout, order, false, &steps));
    if (is_displaced && has_size(type, layout, most))
        allocate(catalog, layout, order, true, &steps);
    else if (is_displaced)
        virtual_bases_forget(layout);
    layout->has_hidden_parts |= is_displaced;
}
