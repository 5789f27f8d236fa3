#include "common/each.h"
#include "daemon/catalog/virtual_bases.h"
#include "model/packing.h"

/* A base within the complete class. */
struct subobject {
    struct type *type;
    const struct layout *layout;
    struct member *shared; /* the complete class's member, if the base is virtual */
    gint64 offset;         /* within the subobject that has it, unless it is virtual */
    GPtrArray *bases;
    struct subobject *primary; /* the virtual base with which it would share its vtable pointer */
    struct subobject *owner;   /* the subobject in which this virtual base does lie */
};

struct hierarchy {
    struct catalog *catalog;
    struct layout *complete;
    GPtrArray *virtuals;  /* struct subobject, in the order in which they are laid out */
    GPtrArray *primaries; /* the types that are the primary virtual base of some base */
    GHashTable *empties;  /* a hash of each empty class with an offset at which it lies */
    gint64 last_empty;    /* the highest such offset that a virtual base could meet */
    int steps;
    bool is_partial;
};

static struct subobject *virtual_of(const struct hierarchy *hierarchy, const struct type *type)
{
    EACH_POINTER(struct subobject, each, hierarchy->virtuals)
        if (each->type == type)
            return each;
    return NULL;
}

static void add_bases(struct hierarchy *hierarchy, struct subobject *derived);

/* Several bases may have one primary virtual base. It lies in the first of them. */
static struct subobject *add_subobject(struct hierarchy *hierarchy, const struct member *member)
{
    struct catalog *catalog = hierarchy->catalog;
    const struct layout *layout = layout_of_base(catalog, member);
    struct type *type = member_target(catalog, member);
    bool is_virtual = member->row.kind == MEMBER_VIRTUAL_BASE;
    if (is_virtual && virtual_of(hierarchy, type))
        return virtual_of(hierarchy, type);
    struct subobject made = {
        type, layout, is_virtual ? virtual_member(hierarchy->complete, member->row.target) : NULL,
        member->row.bit_offset, .bases = NULL};
    if (!layout || layout->own_bits == UNKNOWN || layout->base_align <= 0 ||
        (is_virtual && !made.shared) || hierarchy->steps++ > MOST_HIERARCHY_STEPS) {
        hierarchy->is_partial = true;
        return NULL;
    }
    struct subobject *base = catalog_own(catalog, g_memdup2(&made, sizeof made));
    if (is_virtual)
        g_ptr_array_add(hierarchy->virtuals, base);
    const struct subobject *met = virtual_of(hierarchy, layout->primary_virtual_base);
    bool is_taken = met && met->owner;
    if (met && !is_taken)
        virtual_of(hierarchy, layout->primary_virtual_base)->owner = base;
    add_bases(hierarchy, base);
    if (layout->primary_virtual_base)
        g_ptr_array_add(hierarchy->primaries, layout->primary_virtual_base);
    base->primary = virtual_of(hierarchy, layout->primary_virtual_base);
    if (base->primary && !met)
        base->primary->owner = base;
    return base;
}

static void add_bases(struct hierarchy *hierarchy, struct subobject *derived)
{
    derived->bases = catalog_own_pointers(hierarchy->catalog, g_ptr_array_new());
    EACH(const struct member, member, derived->layout->members) {
        struct subobject *base = member_is_base(member) && member->declarer == member->owner
                                     ? add_subobject(hierarchy, member)
                                     : NULL;
        if (base)
            g_ptr_array_add(derived->bases, base);
    }
}

/* A class with no vtable pointer of its own, and no ordinary base with one, shares that of a
 * virtual base which holds nothing else. */
static struct subobject *choose_primary(const struct hierarchy *hierarchy,
                                        const struct subobject *whole, gint64 pointer_bits)
{
    EACH(const struct member, member, whole->layout->members)
        if (member->row.kind == MEMBER_VPTR)
            return NULL;
    EACH_POINTER(const struct subobject, base, whole->bases)
        if (!base->shared && base->layout->dynamic)
            return NULL;
    struct subobject *second_best = NULL;
    EACH_POINTER(struct subobject, base, hierarchy->virtuals) {
        if (!base->layout->dynamic || base->layout->own_bits != pointer_bits)
            continue;
        if (!g_ptr_array_find(hierarchy->primaries, base->type, NULL))
            return base;
        second_best = second_best ? second_best : base;
    }
    return second_best;
}

/* Two objects of one class never share an address, which only empty ones could. These visit each
 * empty class in a part: to note it when `marks`, else to tell whether all their places are free.
 */
static bool visit_empty(struct hierarchy *hierarchy, const struct type *type,
                        const struct layout *layout, gint64 offset, bool marks)
{
    gpointer key = ID_KEY(id_add_number(type->row.id, offset));
    if (layout->is_empty && marks) {
        g_hash_table_add(hierarchy->empties, key);
        hierarchy->last_empty = MAX(hierarchy->last_empty, offset);
    }
    return marks || !g_hash_table_contains(hierarchy->empties, key);
}

static bool visit_members(struct hierarchy *hierarchy, const struct layout *layout, gint64 offset,
                          bool with_bases, bool with_virtuals, bool marks)
{
    bool is_free = true;
    EACH(const struct member, member, layout->members) {
        bool is_field = member->row.kind == MEMBER_FIELD && !(member->row.flags & MEMBER_POINTER);
        bool is_wanted = is_field || (member->row.kind == MEMBER_BASE && with_bases) ||
                         (member->row.kind == MEMBER_VIRTUAL_BASE && with_virtuals);
        struct type *type = is_wanted ? member_target(hierarchy->catalog, member) : NULL;
        if (!type || type->row.kind == TYPE_ENUM || type->row.bit_size <= 0 ||
            member->row.bit_offset < 0)
            continue;
        const struct layout *inner = type_layout(hierarchy->catalog, type);
        gint64 at = offset + member->row.bit_offset,
               end = at + (is_field ? MAX(member->row.bit_size, 1) : 1);
        for (; at < end && at <= hierarchy->last_empty && hierarchy->steps++ < MOST_HIERARCHY_STEPS;
             at += type->row.bit_size)
            is_free &= visit_empty(hierarchy, type, inner, at, marks) &&
                       visit_members(hierarchy, inner, at, true, is_field, marks);
    }
    return is_free;
}

/* Marking also settles the offsets of the virtual bases that lie in it. */
static bool visit_subobject(struct hierarchy *hierarchy, const struct subobject *part,
                            gint64 offset, bool marks)
{
    if (part->shared && marks)
        part->shared->row.bit_offset = offset;
    bool is_free = visit_empty(hierarchy, part->type, part->layout, offset, marks);
    EACH_POINTER(const struct subobject, base, part->bases)
        if (!base->shared)
            is_free &= visit_subobject(hierarchy, base, offset + base->offset, marks);
    if (part->primary && part->primary->owner == part)
        is_free &= visit_subobject(hierarchy, part->primary, offset, marks);
    return visit_members(hierarchy, part->layout, offset, false, false, marks) && is_free;
}

/* Returns the size of the class before it is rounded. */
static gint64 allocate(struct hierarchy *hierarchy, const struct subobject *whole, gint64 data_end)
{
    gint64 size = whole->layout->own_bits;
    EACH_POINTER(const struct subobject, base, hierarchy->virtuals)
        if (base->layout->is_empty)
            hierarchy->last_empty = MAX(hierarchy->last_empty, base->type->row.bit_size);
    visit_subobject(hierarchy, whole, 0, true);
    EACH_POINTER(const struct subobject, base, hierarchy->virtuals) {
        if (base == whole->primary || g_ptr_array_find(hierarchy->primaries, base->type, NULL))
            continue;
        const struct layout *layout = base->layout;
        gint64 step = 8 * (gint64)MIN(layout->base_align, whole->layout->align), offset = 0;
        if (!layout->is_empty || !visit_subobject(hierarchy, base, 0, false))
            for (offset = align_up(data_end, step);
                 !visit_subobject(hierarchy, base, offset, false);)
                offset += step;
        visit_subobject(hierarchy, base, offset, true);
        data_end = layout->is_empty ? data_end : offset + layout->own_bits;
        size = MAX(size, layout->is_empty ? offset + base->type->row.bit_size : data_end);
    }
    return size;
}

/* Where the data would end if its last field were [[no_unique_address]], of which debug info has no
 * word. */
static gint64 data_end_if_lent(struct catalog *catalog, const struct layout *layout)
{
    gint64 end = 0;
    EACH(const struct member, member, layout->members) {
        struct type *type = member->row.flags & (MEMBER_POINTER | MEMBER_ARRAY)
                                ? NULL
                                : member_target(catalog, member);
        const struct layout *inner =
            type && type->row.kind != TYPE_ENUM ? type_layout(catalog, type) : NULL;
        gint64 extent = inner && !inner->has_virtual_bases ? inner->own_bits : member->row.bit_size;
        if (member->row.kind == MEMBER_BASE && inner)
            extent = inner->own_bits;
        if (member->row.kind != MEMBER_VIRTUAL_BASE && !(inner && inner->is_empty))
            end = MAX(end, member->row.bit_offset + extent);
    }
    return align_up(end, 8);
}

/* New: the offsets of the virtual bases; NULL unless they give the class its size. */
static GArray *try_allocation(struct hierarchy *hierarchy, const struct subobject *whole,
                              gint64 data_end)
{
    g_hash_table_remove_all(hierarchy->empties);
    if (align_up(allocate(hierarchy, whole, data_end), 8 * (gint64)whole->layout->align) !=
            whole->type->row.bit_size ||
        hierarchy->steps >= MOST_HIERARCHY_STEPS)
        return NULL;
    GArray *offsets = ARRAY_OF(gint64);
    EACH_POINTER(const struct subobject, base, hierarchy->virtuals)
        g_array_append_val(offsets, base->shared->row.bit_offset);
    return offsets;
}

void itanium_bases_place(struct catalog *catalog, struct type *type, struct layout *layout)
{
    g_autoptr(GPtrArray) virtuals = g_ptr_array_new(), primaries = g_ptr_array_new();
    g_autoptr(GHashTable) empties = id_table_new(NULL);
    struct hierarchy hierarchy = {catalog, layout, virtuals, primaries, empties, .last_empty = 0};
    struct subobject whole = {type, layout, .bases = NULL};
    add_bases(&hierarchy, &whole);
    if (hierarchy.is_partial || layout->own_bits == UNKNOWN || layout->align <= 0)
        return;
    gint64 pointer_bits = 8 * (gint64)type_rules(catalog, type).pointer;
    if ((whole.primary = choose_primary(&hierarchy, &whole, pointer_bits))) {
        whole.primary->owner = &whole;
        layout->primary_virtual_base = whole.primary->type;
        layout->base_align =
            MAX(layout->base_align, MIN(whole.primary->layout->base_align, layout->align));
        layout->base_bits = MAX(layout->base_bits, pointer_bits);
        layout->own_bits = MAX(layout->own_bits, pointer_bits);
        layout->data_bits = MAX(layout->data_bits, pointer_bits);
    }
    gint64 lent = MAX(data_end_if_lent(catalog, layout), pointer_bits);
    g_autoptr(GArray) usual = try_allocation(&hierarchy, &whole, layout->data_bits);
    g_autoptr(GArray) other =
        lent < layout->data_bits ? try_allocation(&hierarchy, &whole, lent) : NULL;
    for (guint i = 0; i < virtuals->len; i++) {
        gint64 first = usual ? g_array_index(usual, gint64, i) : UNKNOWN;
        gint64 second = other ? g_array_index(other, gint64, i) : first;
        ((struct subobject *)virtuals->pdata[i])->shared->row.bit_offset =
            !usual || first == second ? second : UNKNOWN;
    }
}
