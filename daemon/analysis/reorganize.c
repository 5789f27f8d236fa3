/* Only fields move. Bases and the vtable pointer stay in front; a flexible array and then the
 * virtual bases stay behind. Debug info records neither packing nor unnamed bit-fields, so the
 * rules are first checked against the declared order: they must give its real offsets. */
#include "daemon/analysis/reorganize.h"

#include <string.h>

#include "common/each.h"
#include "model/moves.h"
#include "model/packing.h"

enum { MOST_STEPS = 256 };
#define LARGEST_BITS (G_GINT64_CONSTANT(1) << 48)

struct rules {
    int pack; /* bytes; 0 when the type is not packed */
    bool
        keeps_aligned; /* __attribute__((packed)) yields to a member's own; #pragma pack does not */
};

typedef struct reordering {
    struct catalog *catalog;
    const struct layout *layout;
    struct packing_room room;
    GArray *fixed, *movable; /* struct packed_member */
    int starters;            /* how many members claim the first byte */
} plan;

static void plan_free(struct reordering *plan)
{
    g_array_unref(plan->fixed);
    g_array_unref(plan->movable);
    g_array_unref(plan->room.last);
    g_free(plan);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(plan, plan_free)

static const struct member *member_of(const struct reordering *plan,
                                      const struct packed_member *piece)
{
    return &g_array_index(plan->layout->members, struct member, piece->member);
}

static struct type *held_record(struct catalog *catalog, const struct member *member)
{
    struct type *type = member->row.flags & MEMBER_POINTER ? NULL : member_target(catalog, member);
    return type && type->row.kind != TYPE_ENUM ? type : NULL;
}

/* Whether data may run on past the member: T[], T[0], the older T[1], or a record that ends so. */
static bool is_open_ended(struct catalog *catalog, const struct member *member, int *steps)
{
    const struct type_node *array = node_unqualified(member_node(catalog, member));
    if (member->row.bit_size == 0 || (array && array->shape == SHAPE_ARRAY && !array->vector &&
                                      array->member_count && array->members->bit_size == 1))
        return true;
    struct type *inner = held_record(catalog, member);
    if (!inner || (*steps)++ > MOST_STEPS)
        return false;
    const GArray *members = type_layout(catalog, inner)->members;
    for (guint i = members->len; i-- > 0;) {
        if (is_open_ended(catalog, &g_array_index(members, struct member, i), steps))
            return true;
        if (inner->row.kind != TYPE_UNION)
            break;
    }
    return false;
}

static bool starts_with(struct catalog *catalog, struct type *type, const struct type *part,
                        int *steps)
{
    if (!type || type == part || (*steps)++ > MOST_STEPS)
        return type == part;
    EACH(const struct member, member, type_layout(catalog, type)->members)
        if (member->row.bit_offset == 0 &&
            starts_with(catalog, held_record(catalog, member), part, steps))
            return true;
    return false;
}

/* C++ gives two objects of one class different addresses, even when one is an empty base. */
static bool meets_empty_base(struct catalog *catalog, struct type *derived, struct type *field,
                             int *steps)
{
    EACH(const struct member, member, type_layout(catalog, derived)->members) {
        if (member->row.kind != MEMBER_BASE)
            break;
        struct type *base = member_target(catalog, member);
        if (base && member->row.bit_size == 0 && (*steps)++ < MOST_STEPS &&
            (starts_with(catalog, field, base, steps) ||
             meets_empty_base(catalog, base, field, steps)))
            return true;
    }
    return false;
}

static struct packed_member piece_of(const struct reordering *plan, guint index, struct rules rules)
{
    const struct member *member = &g_array_index(plan->layout->members, struct member, index);
    struct type *record = held_record(plan->catalog, member);
    int align = member->row.kind == MEMBER_VIRTUAL_BASE && record
                    ? type_layout(plan->catalog, record)->base_align
                    : member->align;
    if (rules.pack && !(rules.keeps_aligned && member->row.flags & MEMBER_ALIGNED))
        align = MIN(align, rules.pack);
    struct packed_member piece = {member->row.bit_size, 8 * (gint64)MAX(align, 1), .member = index};
    if (member->row.flags & MEMBER_BIT_FIELD) {
        /* On 32-bit x86 a long long is larger than its alignment. */
        const struct type_node *declared = node_bare(member_node(plan->catalog, member));
        bool wide = declared && declared->bit_size == 64;
        piece.unit = rules.pack ? LARGEST_BITS : MAX(piece.align, wide ? 64 : 0);
    }
    piece.not_first = record && member->row.kind == MEMBER_FIELD &&
                      meets_empty_base(plan->catalog, member->owner, record, &(int){0});
    return piece;
}

/* Not an empty member marked [[no_unique_address]], which shares its byte with another. */
static bool is_ordinary_field(const struct reordering *plan, const struct member *member)
{
    struct type *record = held_record(plan->catalog, member);
    bool overlaps = plan->starters > 1 && member->row.bit_offset == 0 && record &&
                    record->row.bit_size == 8 && !(member->row.flags & MEMBER_ARRAY) &&
                    type_layout(plan->catalog, record)->base_bits == 0;
    return member->row.kind == MEMBER_FIELD && !overlaps;
}

static int by_real_offset(gconstpointer a, gconstpointer b, gpointer plan)
{
    return COMPARE(member_of(plan, a)->row.bit_offset, member_of(plan, b)->row.bit_offset);
}

static struct reordering *plan_new(struct catalog *catalog, struct type *type, struct rules rules)
{
    const struct layout *layout = type_layout(catalog, type);
    struct reordering *plan = g_new(struct reordering, 1);
    *plan = (struct reordering){catalog,
                                layout,
                                {0, 8 * (gint64)layout->align, ARRAY_OF(struct packed_member)},
                                ARRAY_OF(struct packed_member),
                                ARRAY_OF(struct packed_member),
                                0};
    EACH(const struct member, member, layout->members)
        plan->starters += member->row.bit_offset == 0 && member->row.bit_size > 0;
    gint64 fields_start = G_MAXINT64;
    EACH(const struct member, member, layout->members)
        if (is_ordinary_field(plan, member))
            fields_start = MIN(fields_start, member->row.bit_offset);
    for (guint i = 0; i < layout->members->len; i++) {
        struct packed_member piece = piece_of(plan, i, rules);
        const struct member *member = member_of(plan, &piece);
        if (is_ordinary_field(plan, member)) {
            g_array_append_val(plan->movable, piece);
        } else if (member->row.kind == MEMBER_VIRTUAL_BASE &&
                   member->row.bit_offset > fields_start) {
            g_array_append_val(plan->room.last, piece);
        } else {
            g_array_append_val(plan->fixed, piece);
            if (piece.size && member->row.kind != MEMBER_FIELD)
                plan->room.start = MAX(plan->room.start, member->row.bit_offset + piece.size);
        }
    }
    g_array_sort_with_data(plan->room.last, by_real_offset, plan);
    guint count = plan->movable->len;
    const struct packed_member *last =
        count ? &g_array_index(plan->movable, struct packed_member, count - 1) : NULL;
    if (last && is_open_ended(catalog, member_of(plan, last), &(int){0})) {
        g_array_prepend_vals(plan->room.last, last, 1);
        g_array_set_size(plan->movable, count - 1);
    }
    return plan;
}

enum fit { FIT_EXACT, FIT_WITH_GAPS, FIT_NONE };

static enum fit check_plan(const struct reordering *plan, const struct type *type)
{
    enum fit fit = FIT_EXACT;
    gint64 end = plan->room.start;
    const GArray *const parts[] = {plan->movable, plan->room.last};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        EACH(const struct packed_member, piece, parts[i]) {
            gint64 expected = piece_offset(piece, end),
                   real = member_of(plan, piece)->row.bit_offset;
            if (real < expected)
                return FIT_NONE;
            fit = real > expected ? FIT_WITH_GAPS : fit;
            end = real + piece->size;
        }
    gint64 size = align_up(end, plan->room.align);
    if (size > type->row.bit_size)
        return FIT_NONE;
    return size < type->row.bit_size ? FIT_WITH_GAPS : fit;
}

/* The plan under the mildest packing that explains every offset, or NULL. */
static struct reordering *plan_packed(struct catalog *catalog, struct type *type)
{
    static const struct rules packings[] = {{16, false}, {8, false}, {4, false},
                                            {2, false},  {1, true},  {1, false}};
    for (size_t i = 0; i < G_N_ELEMENTS(packings); i++) {
        g_autoptr(plan) tried = plan_new(catalog, type, packings[i]);
        if (check_plan(tried, type) == FIT_EXACT)
            return g_steal_pointer(&tried);
    }
    return NULL;
}

static bool is_for_windows(struct catalog *catalog, struct type *type)
{
    EACH(const gint64, module, type_modules(catalog, type))
        if (strstr(catalog_module(catalog, *module)->triple ?: "", "windows"))
            return true;
    return false;
}

/* Why the members cannot be reordered, or NULL. */
static const char *obstacle(struct catalog *catalog, struct type *type)
{
    const struct layout *layout = type_layout(catalog, type);
    if (type->row.kind == TYPE_ENUM || type->row.kind == TYPE_UNION)
        return "the order of its members does not affect its size";
    if (type->row.flags & TYPE_FROM_IR)
        return "without debug info, fields cannot be told from padding";
    bool known = type_is_defined(type) && layout->padding_bytes != UNKNOWN && layout->align > 0 &&
                 type->row.bit_size < LARGEST_BITS;
    bool depends_on_abi = false;
    EACH(const struct member, member, layout->members) {
        if (member->row.kind == MEMBER_VARIANT)
            return "the compiler chooses the layout of its variants";
        known &= member->align > 0 && member->row.bit_size <= type->row.bit_size &&
                 member->row.bit_offset <= type->row.bit_size;
        depends_on_abi |= member->row.flags & MEMBER_BIT_FIELD || member->row.kind != MEMBER_FIELD;
    }
    if (!known)
        return "the size or alignment of a part is not known";
    if (depends_on_abi && layout->padding_bytes && is_for_windows(catalog, type))
        return "Windows has other rules for bit-fields and bases";
    return NULL;
}

static gint64 place_pieces(const struct reordering *plan, const GArray *pieces, gint64 end,
                           struct layout *layout)
{
    EACH(const struct packed_member, piece, pieces) {
        struct member member = *member_of(plan, piece);
        member.row.bit_offset = piece_offset(piece, end);
        struct hole hole = {end, member.row.bit_offset - end};
        g_array_append_val(layout->members, member);
        g_array_append_vals(layout->holes, &hole, hole.bit_size > 0);
        end = member.row.bit_offset + piece->size;
    }
    return end;
}

static const struct layout *lay_out(const struct reordering *plan)
{
    struct layout *layout = catalog_own(plan->catalog, g_memdup2(plan->layout, sizeof *layout));
    layout->members = catalog_own_array(plan->catalog, ARRAY_OF(struct member));
    layout->holes = catalog_own_array(plan->catalog, ARRAY_OF(struct hole));
    EACH(const struct packed_member, piece, plan->fixed)
        g_array_append_vals(layout->members, member_of(plan, piece), 1);
    EACH(const struct hole, hole, plan->layout->holes)
        g_array_append_vals(layout->holes, hole, hole->bit_offset < plan->room.start);
    gint64 end = place_pieces(plan, plan->movable, plan->room.start, layout);
    end = place_pieces(plan, plan->room.last, end, layout);
    gint64 unused = layout->tail_bits = align_up(end, plan->room.align) - end;
    EACH(const struct hole, hole, layout->holes)
        unused += hole->bit_size;
    layout->padding_bytes = unused / 8;
    return layout;
}

static const GArray *list_moves(const struct reordering *plan)
{
    GArray *moves = catalog_own_array(plan->catalog, ARRAY_OF(struct member_move));
    g_autofree bool *has_to_move = moves_needed(plan->movable);
    const struct packed_member *pieces = (const struct packed_member *)plan->movable->data;
    for (guint i = 0; i < plan->movable->len; i++)
        if (has_to_move[i])
            g_array_append_vals(moves,
                                &(struct member_move){member_of(plan, &pieces[i]),
                                                      i ? member_of(plan, &pieces[i - 1]) : NULL},
                                1);
    return moves;
}

struct reorganized type_reorganize(struct catalog *catalog, struct type *type, bool with_moves)
{
    struct reorganized result = {type_layout(catalog, type), type->row.bit_size, false,
                                 obstacle(catalog, type), NULL};
    result.optimal = type->row.kind == TYPE_UNION || result.layout->padding_bytes == 0;
    if (result.remark || result.optimal)
        return result;
    g_autoptr(plan) chosen = result.layout->packed ? plan_packed(catalog, type)
                                                   : plan_new(catalog, type, (struct rules){0});
    enum fit fit = chosen ? check_plan(chosen, type) : FIT_NONE;
    if (fit == FIT_NONE) {
        result.remark = "its offsets do not follow from the order and alignment of its members";
        return result;
    }
    g_autoptr(GArray) declared = g_array_copy(chosen->movable);
    result.optimal = packing_minimize(&chosen->room, chosen->movable);
    gint64 size = packing_size(&chosen->room, chosen->movable);
    if (size == 0 || size >= result.bit_size) /* an empty class still takes a byte */
        return result;
    /* Holes that natural alignments explain show those alignments, unless the type is packed. */
    if (result.layout->align_inferred && (result.layout->packed || fit != FIT_EXACT)) {
        result.optimal = false;
        result.remark = "this assumes an alignment that the debug info does not state";
    }
    if (with_moves) {
        moves_minimize(&chosen->room, declared, chosen->movable);
        result.moves = list_moves(chosen);
    }
    result.layout = lay_out(chosen);
    result.bit_size = size;
    EACH(const struct packed_member, piece, chosen->movable)
        if (!piece->size && member_of(chosen, piece)->row.flags & MEMBER_ARRAY)
            result.remark = "check the empty arrays, which may mark places in the old order";
    if (fit == FIT_WITH_GAPS)
        result.remark = "this drops gaps that no member explains, such as unnamed bit-fields";
    return result;
}
