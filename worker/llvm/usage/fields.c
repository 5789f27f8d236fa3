#include "worker/llvm/usage/fields.h"

#include "model/graph/descent.h"
#include "model/graph/members.h"
#include "worker/llvm/ir/bits.h"
#include "worker/llvm/scan/source.h"

enum { DEEPEST_CARRIED = 32 };

/* One touch on its way down from each of its places. */
struct recording {
    struct recorder *recorder;
    const struct places *places;
    const struct touch *touch;
    struct descent descent;
};

static void record_field(void *owner, struct type_node *record, const char *path, unsigned flags)
{
    const struct recording *recording = owner;
    struct recorder *recorder = recording->recorder;
    record_access(recorder, recording->touch->site,
                  (struct access_record){identity_subject(recorder->scan->graph, record),
                                         .field = pack_add_text(&recorder->pack, path),
                                         .kind = recording->touch->kind, .flags = flags});
}

/* The layout is in another module, so the catalog goes on from here. */
static void record_by_offset(const struct recording *recording, hash_id subject, gint64 offset,
                             unsigned flags)
{
    const struct descent *descent = &recording->descent;
    gint64 size = descent->size == UNKNOWN ? 0 : descent->size + MIN(offset, 0);
    guint64 bits = offset < 0 ? ALL_BITS : descent->bits;
    if (offset > G_MAXUINT32)
        return;
    record_access(recording->recorder, recording->touch->site,
                  (struct access_record){
                      subject,
                      .field = MAX(offset, 0),
                      .kind = descent->kind,
                      .scalar = descent->scalar,
                      .flags = flags | ACCESS_BY_OFFSET | (descent->indexed ? ACCESS_INDEXED : 0) |
                               (descent->copies ? ACCESS_WHOLE : 0),
                      .first_bit = bits ? __builtin_ctzll(bits) : 0,
                      .end_bit = bits ? 64 - __builtin_clzll(bits) : 0,
                      .bit_size = MIN(size, G_MAXUINT32),
                  });
}

static void record_unknown(void *owner, struct type_node *record, gint64 offset, unsigned flags)
{
    const struct recording *recording = owner;
    record_by_offset(recording, identity_subject(recording->recorder->scan->graph, record), offset,
                     flags);
}

static void record_passed(void *owner, struct type_node *type)
{
    const struct recording *recording = owner;
    record_type_use(recording->recorder, recording->touch->site, type, HOW_ACCESS);
}

static bool is_selection(const struct place *place)
{
    return place->origin == PLACE_MEMBER || place->origin == PLACE_ALIAS;
}

static bool has_selection(const struct places *places)
{
    EACH_RECORD(const struct place, place, places->found, (size_t)places->count)
        if (is_selection(place))
            return true;
    return false;
}

/* The only member that the bits overlap. Sets `several` when there are more. */
static const struct node_member *only_member(const struct type_node *record, gint64 offset,
                                             gint64 size, bool *several)
{
    const struct node_member *found = NULL;
    struct member_span near = members_near(record, offset, size);
    EACH_RECORD(const struct node_member, member, near.first, near.count) {
        if (!member_overlaps(record, member, offset, size))
            continue;
        *several |= found != NULL;
        found = member;
    }
    return *several ? NULL : found;
}

/* Whether a scalar only carries a small struct, as when one is passed or copied in a register. */
static bool carries_object(const struct recording *recording, const struct place *place)
{
    const struct touch *touch = recording->touch;
    LLVMTypeKind kind = LLVMGetTypeKind(touch->scalar);
    if (recording->places->coerced || kind == LLVMStructTypeKind || kind == LLVMArrayTypeKind)
        return true;
    const struct type_node *type = descent_needs_all_bits(&recording->descent) ? place->type : NULL;
    gint64 offset = place->offset;
    bool several = false;
    for (int depth = 0;
         depth < DEEPEST_CARRIED && type && node_is_record(type) && type->tag != TAG_UNION;
         depth++) {
        const struct node_member *member = only_member(type, offset, touch->size, &several);
        type = member ? member_enter(member, &offset) : NULL;
    }
    return several;
}

static void record_place(struct recording *recording, const struct place *place, unsigned flags)
{
    struct descent *descent = &recording->descent;
    if (place->offset < 0 || (place->type ? !node_is_record(place->type) : !place->subject))
        return;
    descent->indexed = place->indexed;
    if (descent->kind == ACCESS_ADDRESS) {
        bool inside = place->type ? descent_leads_into(descent, place->type, place->offset)
                                  : place->offset || flags & ACCESS_IMPLIED;
        if (!inside && place->origin != PLACE_MEMBER)
            return;
    } else if (descent->scalar) {
        descent->copies = carries_object(recording, place);
    } else {
        descent->copies = place->type || place->origin != PLACE_MEMBER;
    }
    if (place->type)
        descent_run(descent, place->type, place->offset, flags);
    else
        record_by_offset(recording, place->subject, place->offset, flags);
}

static bool holds_selections(const struct recording *recording, const struct place *place)
{
    if (!has_selection(recording->places))
        return !place->indexed || !place->type || places_choose(recording->places, NULL);
    return place->type ? descent_meets_selection(&recording->descent, place->type, place->offset)
                       : LLVMIsAGlobalVariable(recording->places->base) != NULL;
}

/* Unoptimised code names each struct on the way; its base counts unless it was cast to another. */
static void record_exact(struct recording *recording)
{
    const struct places *places = recording->places;
    for (int i = places->count; i-- > 0;) {
        const struct place *place = &places->found[i];
        if (!recording->descent.clues[i].reached &&
            (place->origin == PLACE_MEMBER || holds_selections(recording, place)))
            record_place(recording, place, recording->touch->flags);
    }
}

static void record_inferred(struct recording *recording)
{
    const struct places *places = recording->places;
    const struct touch *touch = recording->touch;
    const struct place *chosen = places_choose(places, touch->site->function);
    /* Alias analysis starts anew at each array and union, where a variable may know the rest. */
    struct places others = *places;
    others.count -= chosen && chosen->origin == PLACE_ALIAS;
    const struct place *outer =
        others.count < places->count ? places_choose(&others, touch->site->function) : NULL;
    if (outer && outer->type && chosen->type &&
        holds_at(outer->type, outer->offset, chosen->type, chosen->offset))
        chosen = outer;
    if (chosen)
        record_place(recording, chosen, touch->flags);
    /* An extern variable is named by its symbol too, in case its struct's name is not enough. */
    const struct place *last = others.count ? &others.found[others.count - 1] : NULL;
    if (chosen && last && !last->type && last->origin == PLACE_BASE && !chosen->type)
        record_place(recording, last, touch->flags);
    else if (!chosen && (chosen = places_choose(places, NULL)))
        record_place(recording, chosen, touch->flags | ACCESS_IMPLIED);
}

static enum scalar_class class_of(LLVMTypeRef scalar)
{
    if (!scalar)
        return SCALAR_NONE;
    if (LLVMGetTypeKind(scalar) == LLVMPointerTypeKind)
        return SCALAR_POINTER;
    return LLVMGetTypeKind(scalar) == LLVMIntegerTypeKind ? SCALAR_INTEGER : SCALAR_OTHER;
}

void fields_record(struct recorder *recorder, const struct places *places,
                   const struct touch *touch)
{
    /* Clang initialises a local variable by copying a private constant, which the source lacks. */
    if (places->count <= 0 || touch->size == 0 ||
        (LLVMIsAGlobalVariable(places->base) && LLVMGetLinkage(places->base) == LLVMPrivateLinkage))
        return;
    struct clue clues[MOST_PLACES];
    for (int i = 0; i < places->count; i++) {
        const struct place *place = &places->found[i];
        clues[i] = (struct clue){place->type, place->offset, is_selection(place),
                                 place->origin == PLACE_MEMBER && place->member_size == 0, false};
    }
    bool optimized = recorder->scan->optimized;
    struct recording recording = {recorder, places, .touch = touch};
    recording.descent = (struct descent){
        .kind = touch->kind,
        .scalar = class_of(touch->scalar),
        .size = touch->size,
        .bits = touch->bits,
        .wanted = touch->wanted,
        .implied = touch->flags & ACCESS_IMPLIED,
        .coerced = places->coerced,
        .optimized = optimized,
        .selects_each_struct = !optimized && !LLVMIsAGlobalVariable(places->base),
        .clues = clues,
        .clue_count = places->count,
        .visitor = {record_field, record_unknown, record_passed, &recording},
    };
    if (optimized)
        record_inferred(&recording);
    else
        record_exact(&recording);
}
