#include "model/graph/member_effect.h"

#include "model/graph/members.h"

enum { LASTING_FLAGS = EFFECT_ATOMIC | EFFECT_BY_HELPER };

static guint64 shifted(guint64 bits, gint64 left)
{
    if (left <= -64 || left >= 64)
        return 0;
    return left >= 0 ? bits << left : bits >> -left;
}

/* The scalar that `type` is, or that it only wraps, as atomic_t and std::atomic<int> do. */
static struct type_node *scalar_of(struct type_node *type)
{
    if (!node_is_record(type))
        return type;
    struct type_node *inner = type->tag == TAG_UNION ? NULL : scalar_at(type, 0, NULL);
    return inner && inner->bit_size == type->bit_size ? inner : NULL;
}

static unsigned form_of(struct type_node *scalar)
{
    if (scalar->shape == SHAPE_ENUM && !node_bare(scalar->base))
        return scalar->bit_size >= 32 ? EFFECT_SIGNED : 0;
    if (scalar->shape == SHAPE_ENUM)
        scalar = node_bare(scalar->base);
    if (scalar->shape != SHAPE_BASIC)
        return 0;
    if (scalar_encoding(scalar) == ENCODING_REAL)
        return EFFECT_FLOATING;
    return scalar_encoding(scalar) == ENCODING_SIGNED ? EFFECT_SIGNED : 0;
}

/* Of a struct, or of several elements, one can say only that it is overwritten or zeroed. */
static struct bit_effect effect_on_object(const struct bit_effect *unit, bool covered)
{
    struct bit_effect effect = {ALL_BITS, .flags = unit->flags & LASTING_FLAGS};
    guint64 all = unit->bit_size ? bits_below(unit->bit_size) : ALL_BITS;
    if (covered && unit->operation == OPERATION_ASSIGN && (unit->bits & all) == all) {
        effect.operation = OPERATION_ASSIGN;
        effect.flags |= unit->value ? 0 : unit->flags & EFFECT_CONSTANT;
    }
    return effect;
}

/* Assigning some bits of a field sets or clears them, and masking all of them is a plain read. */
static void name_by_extent(struct bit_effect *effect)
{
    bool constant = effect->flags & EFFECT_CONSTANT;
    bool whole = effect->bits == bits_below(effect->bit_size);
    if (effect->operation == OPERATION_ASSIGN && !whole) {
        if (constant && effect->value == effect->bits)
            effect->operation = OPERATION_SET_BITS;
        else
            effect->operation = constant && !effect->value ? OPERATION_CLEAR_BITS : OPERATION_NONE;
        effect->value = effect->bits;
    }
    if (!effect->bits || (effect->operation == OPERATION_TEST_BITS && whole && constant))
        effect->operation = OPERATION_NONE;
}

/* Code adds bytes to a pointer, and the source adds elements. */
static void count_elements(struct bit_effect *effect, struct type_node *pointer)
{
    const struct type_node *element = node_pointee(pointer);
    gint64 step = element ? element->bit_size / 8 : 1;
    gint64 bytes = sign_extended(effect->value, effect->bit_size);
    if (step > 0 && bytes % step == 0)
        effect->value = (guint64)(bytes / step) & bits_below(effect->bit_size);
    else
        effect->flags &= ~EFFECT_CONSTANT;
}

/* In `struct { unsigned a : 3, b : 4; }` all of these store one byte, and assign some of its bits:
 *
 *                    the byte's bits, value     of b
 *     s->b = 5       0x78, 0x28                 assign 5
 *     s->b |= 2      0x10, 0x10                 set-bits 2
 *     s->b &= ~2     0x10, 0                    clear-bits 2
 */
struct bit_effect effect_on_member(const struct bit_effect *unit, const struct node_member *member,
                                   gint64 offset)
{
    struct type_node *element = member ? node_element(member->type) : NULL;
    if (!element)
        return effect_on_object(unit, !member);
    struct type_node *scalar = scalar_of(element);
    gint64 size = unit->bit_size, width = member->bit_field ? member->bit_size : element->bit_size;
    bool covered = offset <= 0 && offset + size >= width;
    bool several = element != node_bare(member->type) && (offset < 0 || offset + size > width);
    if (!scalar || several || width <= 0 || width > 64 || !size || (size > 64 && !covered))
        return effect_on_object(unit, covered);

    gint64 left = unit->flags & EFFECT_BIG_ENDIAN ? width - size - offset : offset;
    left = size > 64 ? 0 : left;
    struct bit_effect effect = *unit;
    effect.bit_size = width;
    effect.bits = shifted(unit->bits & bits_below(size), left) & bits_below(width);
    effect.value = shifted(unit->value & bits_below(size), left) & effect.bits;
    effect.flags = (unit->flags & ~EFFECT_BIG_ENDIAN) | form_of(scalar);
    name_by_extent(&effect);
    if (effect.operation == OPERATION_ADD && scalar->shape == SHAPE_POINTER)
        count_elements(&effect, scalar);
    if (effect.operation == OPERATION_NONE)
        effect.flags &= LASTING_FLAGS;
    if (!(effect.flags & EFFECT_CONSTANT)) {
        effect.flags &= ~(EFFECT_SIGNED | EFFECT_FLOATING);
        effect.value = 0;
        effect.bits = effect.bits == bits_below(width) ? ALL_BITS : effect.bits;
        effect.bit_size = 0;
    }
    return effect;
}
