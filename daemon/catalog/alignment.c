#include "daemon/catalog/alignment.h"

#include <string.h>

#include "common/each.h"
#include "model/packing.h"

enum { LARGEST_PROOF = 1 << 16 };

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

int member_align(struct catalog *catalog, const struct member *member)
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

static bool allows_align(gint64 size, const GArray *members, int align)
{
    EACH(const struct member, member, members)
        if (!sits_aligned(member, align))
            return false;
    return size % (8 * (gint64)align) == 0;
}

/* What the members that were left out of a packing, or that ask for an alignment, show. */
static int evident_align(gint64 size, const GArray *members)
{
    int align = 1;
    gint64 end = 0;
    EACH(const struct member, member, members) {
        gint64 offset = member->row.bit_offset;
        int needed = member->row.flags & MEMBER_ALIGNED ? member->align : 1;
        while (needed < member->align && align_up(end, 8 * (gint64)needed) < offset)
            needed *= 2;
        if (offset >= 0 && needed > 0 && (offset | size) % (8 * (gint64)needed) == 0 &&
            !(member->row.flags & MEMBER_BIT_FIELD))
            align = MAX(align, needed);
        end = MAX(end, offset + member->row.bit_size);
    }
    return align;
}

/* The largest alignment that the offsets and the size allow, halving from the widest member's:
 *
 *     struct { char c; int i; }   i at 4, size 8:  4
 *     the same, #pragma pack(2)   i at 2, size 6:  4 is ruled out, so 2, and it counts as packed
 *     struct { int i; } packed    i at 0, size 4:  4, since nothing shows the packing
 *
 * A member of unknown alignment leaves the whole unknown, unless its place rules out a wider one.
 */
static int infer_align(gint64 size, const GArray *members, int natural)
{
    int align = natural;
    while (align > 1 && !allows_align(size, members, align))
        align /= 2;
    if (align < natural)
        align = MAX(align, evident_align(size, members));
    EACH(const struct member, member, members) {
        gint64 bits = size | MAX(member->row.bit_offset, 0) |
                      (member->row.kind == MEMBER_FIELD ? member->row.bit_size : 0);
        if (member->align == UNKNOWN && member->row.bit_size != 0 && (bits & -bits) / 8 > natural)
            return UNKNOWN;
    }
    return align;
}

/* That of a variable of the type; 0 when there is none, or when two disagree. */
static int proven_align(struct catalog *catalog, hash_id type, gint64 size)
{
    if (!catalog_holds(catalog, alignment_item(type, 0)))
        return 0;
    int align = 0;
    for (int each = 1; each <= LARGEST_PROOF && size % (8 * (gint64)each) == 0; each *= 2)
        if (catalog_holds(catalog, alignment_item(type, each)))
            align = align ? UNKNOWN : each;
    return MAX(align, 0);
}

/* Without a gap, a bit-field or a doubtful part, nothing can have raised it unseen. */
static bool is_all_bytes(struct catalog *catalog, const struct type *type, const GArray *members)
{
    gint64 end = 0;
    EACH(const struct member, member, members) {
        struct type *inner =
            member->row.flags & MEMBER_POINTER ? NULL : member_target(catalog, member);
        if (member->align != 1 || member->row.flags & MEMBER_BIT_FIELD ||
            (inner && type_layout(catalog, inner)->align_inferred))
            return false;
        end = MAX(end, member->row.bit_offset + member->row.bit_size);
    }
    return end == type->row.bit_size &&
           !type_rules(catalog, (struct type *)type).unnamed_bits_align;
}

static bool is_rust(struct catalog *catalog, struct type *type)
{
    const GArray *modules = type_modules(catalog, type);
    return modules->len &&
           g_strcmp0(catalog_module(catalog, g_array_index(modules, gint64, 0))->language,
                     "rust") == 0;
}

static void find_record_align(struct catalog *catalog, struct type *type, struct layout *layout)
{
    int natural = 1, of_base = 1, asked = (int)type->row.align;
    EACH(const struct member, member, layout->members) {
        natural = MAX(natural, member->align);
        if (member->row.kind != MEMBER_VIRTUAL_BASE)
            of_base = MAX(of_base, member->align);
    }
    /* On 32-bit Windows, the size is not rounded up after virtual bases, and so tells nothing. */
    gint64 size =
        layout->has_virtual_bases && type_rules(catalog, type).microsoft ? 0 : type->row.bit_size;
    int inferred = infer_align(size, layout->members, natural);
    int proven = asked && inferred > asked && is_rust(catalog, type)
                     ? asked
                     : proven_align(catalog, type->row.id, size);
    layout->guessed_align = asked ? MAX(asked, inferred) : inferred;
    layout->align = proven ? proven : layout->guessed_align;
    layout->packed =
        layout->align > 0 && (layout->align < natural ||
                              (inferred > 0 && !allows_align(size, layout->members, natural)));
    /* The size is a multiple of the alignment, which bounds it from above. */
    bool is_largest = size % (16 * (gint64)MAX(asked, 1)) != 0;
    layout->align_inferred = !proven && !is_largest &&
                             !(asked && inferred > 0 && asked >= natural) &&
                             (layout->align != 1 || !is_all_bytes(catalog, type, layout->members));
    layout->base_align =
        layout->has_virtual_bases ? MIN(MAX(of_base, asked), layout->align) : layout->align;
}

void layout_find_align(struct catalog *catalog, struct type *type, struct layout *layout)
{
    if (!type_is_defined(type)) {
        layout->align = layout->guessed_align = layout->base_align = align_from_ir(catalog, type);
    } else if (type->row.kind == TYPE_ENUM) {
        struct scalar_rules rules = type_rules(catalog, type);
        struct type_node scalar = {.bit_size = type->row.bit_size, .align = type->row.align};
        layout->align = layout->guessed_align = (int)natural_align(&rules, &scalar);
        layout->align_inferred = false;
    } else {
        find_record_align(catalog, type, layout);
    }
}
