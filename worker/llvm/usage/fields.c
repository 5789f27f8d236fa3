#include "worker/llvm/usage/fields.h"

#include <string.h>

#include "worker/llvm/ir/bits.h"
#include "worker/llvm/scan/identity.h"
#include "worker/llvm/usage/members.h"

enum { DEEPEST_FIELD = 32, LONGEST_PATH = 1024 };

/* How well an arm of a union suits an access. */
enum { FITS_AT_ALL = 2, FITS_KIND = 4, FITS_SIZE = 8, FITS_INDEX = 16, FITS_PLACE = 64 };

struct descent {
    struct recorder *recorder;
    const struct places *places;
    const struct touch *touch;
    gint64 size; /* one bit where the touch has no size */
    bool indexed;
    bool copies; /* it moves bytes without regard to fields */
    int records_entered;
    guint32 reached; /* the places that have been passed, as bits */
};

/* The named type that gets the credit, and the path from it so far. */
struct trace {
    struct source_type *owner;
    const char *path;
    unsigned flags;
    int depth;
};

static bool is_named(const struct source_type *type)
{
    return type->qualified_name != NULL;
}

static void emit(const struct descent *descent, hash_id subject, const char *path, unsigned flags)
{
    struct recorder *recorder = descent->recorder;
    record_access(recorder, descent->touch->site,
                  (struct access_record){subject, .field = pack_add_text(&recorder->pack, path),
                                         .kind = descent->touch->kind, .flags = flags});
}

/* The layout is in another module, so the query finds the field. */
static void emit_by_offset(const struct descent *descent, hash_id subject, gint64 offset,
                           unsigned flags)
{
    const struct touch *touch = descent->touch;
    gint64 size = touch->size == UNKNOWN ? 0 : touch->size + MIN(offset, 0);
    guint64 bits = offset < 0 ? ALL_BITS : touch->bits;
    if (offset > G_MAXUINT32)
        return;
    record_access(descent->recorder, touch->site,
                  (struct access_record){
                      subject,
                      .field = MAX(offset, 0),
                      .kind = touch->kind,
                      .flags = flags | ACCESS_BY_OFFSET | (descent->indexed ? ACCESS_INDEXED : 0) |
                               (descent->copies ? ACCESS_WHOLE : 0),
                      .first_bit = bits ? __builtin_ctzll(bits) : 0,
                      .end_bit = bits ? 64 - __builtin_clzll(bits) : 0,
                      .bit_size = MIN(size, G_MAXUINT32),
                  });
}

/* The place in which the code itself selects a member of this very object, or NULL. */
static const struct place *selection_in(const struct descent *descent,
                                        const struct source_type *type, gint64 offset)
{
    EACH_RECORD(const struct place, place, descent->places->found, (size_t)descent->places->count)
        if (place->type == type && place->offset == offset &&
            (place->origin == PLACE_MEMBER || place->origin == PLACE_ALIAS))
            return place;
    return NULL;
}

static bool holds_a_place(const struct descent *descent, struct source_type *type, gint64 offset,
                          bool selections_only)
{
    EACH_RECORD(const struct place, place, descent->places->found, (size_t)descent->places->count) {
        bool selects = place->origin == PLACE_MEMBER || place->origin == PLACE_ALIAS;
        if ((selects || !selections_only) && source_is_record(place->type) &&
            holds_at(type, offset, place->type, place->offset))
            return true;
    }
    return false;
}

static bool is_floating(const struct source_type *type)
{
    const char *name = type->shape == SHAPE_BASIC && type->name ? type->name : "";
    return strcasestr(name, "float") || strstr(name, "double") || strcmp(name, "f32") == 0 ||
           strcmp(name, "f64") == 0;
}

static bool needs_all_bits(const struct touch *touch)
{
    guint64 all = touch->size >= 64 ? ALL_BITS : (G_GUINT64_CONSTANT(1) << touch->size) - 1;
    return (touch->bits & all) == all;
}

static int scalar_fit(const struct touch *touch, const struct source_member *member,
                      const struct source_type *type, gint64 offset)
{
    LLVMTypeKind kind = LLVMGetTypeKind(touch->scalar);
    bool integer = type->shape != SHAPE_POINTER && !is_floating(type);
    bool same_kind = kind == LLVMPointerTypeKind
                         ? type->shape == SHAPE_POINTER
                         : (kind == LLVMIntegerTypeKind) == integer && type->shape != SHAPE_POINTER;
    bool same_size =
        member->bit_field ? !needs_all_bits(touch) : offset == 0 && type->bit_size == touch->size;
    return FITS_AT_ALL + (same_kind ? FITS_KIND : 0) + (same_size ? FITS_SIZE : 0);
}

/* The bits that matter decide only between members that share the bytes touched. */
static bool is_touched(const struct descent *descent, const struct source_type *record,
                       const struct source_member *member, gint64 offset)
{
    if (!member_overlaps(record, member, offset, descent->size))
        return false;
    gint64 start = member->bit_offset - offset, end = start + member->bit_size;
    if (!descent->touch->scalar || descent->size > 64 || member->bit_size <= 0 ||
        (!member->bit_field && start <= 0 && end >= descent->size))
        return true;
    guint64 below_end = end >= 64 ? ALL_BITS : (G_GUINT64_CONSTANT(1) << MAX(end, 0)) - 1;
    return (descent->touch->bits & below_end) >> MAX(start, 0) != 0;
}

static int fit(struct descent *descent, const struct source_member *member, gint64 offset,
               int depth)
{
    const struct touch *touch = descent->touch;
    struct source_type *type = member_enter(member, &offset);
    if (!type || depth > DEEPEST_FIELD)
        return 0;
    int score = descent->indexed && type != source_bare(member->type) ? FITS_INDEX : 0;
    if (!touch->scalar && offset == 0 && (type == touch->wanted || member->bit_size == touch->size))
        return score + FITS_PLACE;
    if (!source_is_record(type))
        return score + (touch->scalar ? scalar_fit(touch, member, type, offset) : FITS_AT_ALL);
    int best = FITS_AT_ALL;
    if (descent->records_entered++ > MOST_RECORDS_ENTERED)
        return best;
    struct member_span near = members_near(type, offset, descent->size);
    EACH_RECORD(const struct source_member, inner, near.first, near.count)
        if (is_touched(descent, type, inner, offset))
            best = MAX(best, fit(descent, inner, offset, depth + 1));
    /* Unoptimised code that went through a struct would have selected its member. */
    bool passed_over = !descent->recorder->scan->optimized && type->tag != DW_TAG_union_type &&
                       !LLVMIsAGlobalVariable(descent->places->base) && touch->scalar;
    return score + best - passed_over;
}

static int arm_fit(struct descent *descent, const struct source_member *arm, gint64 offset)
{
    gint64 inner = offset;
    struct source_type *type = member_enter(arm, &inner);
    return fit(descent, arm, offset, 0) +
           (holds_a_place(descent, type, inner, false) ? 2 * FITS_PLACE : 0);
}

static bool covers(const struct descent *descent, const struct source_type *type, gint64 offset)
{
    if (descent->touch->kind == ACCESS_ADDRESS || selection_in(descent, type, offset) ||
        holds_a_place(descent, (struct source_type *)type, offset, true))
        return false;
    /* A copy of unknown length is of whole objects, unless it starts in an array of bytes. */
    bool in_array = false;
    if (descent->touch->size == UNKNOWN)
        return offset == 0 && !(lies_in_member((struct source_type *)type, 0, &in_array) &&
                                in_array && descent->recorder->scan->optimized);
    const struct source_member *last =
        type->ordered && type->member_count ? &type->members[type->member_count - 1] : NULL;
    gint64 data_size =
        last && last->bit_size > 0 ? last->bit_offset + last->bit_size : type->bit_size;
    bool spanned = offset <= 0 && data_size > 0 && offset + descent->size >= data_size;
    return descent->copies &&
           (spanned || (descent->places->coerced && type->tag != DW_TAG_union_type));
}

/* An address is that of the outermost member which starts there, unless more is known. */
static bool address_leads_into(const struct descent *descent, struct source_type *type,
                               gint64 offset)
{
    const struct source_type *wanted = descent->touch->wanted;
    return offset != 0 || holds_a_place(descent, type, offset, true) ||
           (wanted && wanted != type && holds_at(type, 0, wanted, 0)) ||
           descent->touch->flags & ACCESS_IMPLIED;
}

static void descend(struct descent *descent, struct source_type *record, gint64 offset,
                    struct trace trace);

static void enter_member(struct descent *descent, const struct source_member *member, gint64 offset,
                         struct trace trace)
{
    struct source_type *type = member_enter(member, &offset);
    bool is_field = member->kind == MEMBER_FIELD || member->kind == MEMBER_VARIANT;
    bool goes_on =
        source_is_record(type) && (descent->touch->kind != ACCESS_ADDRESS || !member->name ||
                                   address_leads_into(descent, type, offset));
    char path[LONGEST_PATH];
    if (is_field && member->name && trace.path) {
        g_snprintf(path, sizeof path, "%s.%s", trace.path, member->name);
        trace.path = path;
    } else if (is_field && member->name) {
        trace.path = member->name;
    }
    struct scan *scan = descent->recorder->scan;
    if (goes_on && !is_named(type) && !(member->name && covers(descent, type, offset))) {
        trace.depth++;
        descend(descent, type, offset, trace);
        return;
    }
    if (is_field && trace.path)
        emit(descent, identity_subject(scan, trace.owner), trace.path, trace.flags);
    if (!(trace.flags & ACCESS_IMPLIED) && member->kind == MEMBER_BASE)
        record_type_use(descent->recorder, descent->touch->site, trace.owner, HOW_ACCESS);
    if (!(trace.flags & ACCESS_IMPLIED) && type && type->shape == SHAPE_ENUM)
        record_type_use(descent->recorder, descent->touch->site, type, HOW_ACCESS);
    if (goes_on && (is_field || descent->touch->kind != ACCESS_ADDRESS ||
                    address_leads_into(descent, type, offset)))
        descend(descent, type, offset, (struct trace){type, NULL, trace.flags, trace.depth + 1});
}

static void enter_union(struct descent *descent, struct source_type *record, gint64 offset,
                        struct trace trace)
{
    int best = 0, equals = 0;
    g_autofree int *scores = g_new0(int, record->member_count);
    for (unsigned i = 0; i < record->member_count; i++) {
        if (!is_touched(descent, record, &record->members[i], offset))
            continue;
        scores[i] = arm_fit(descent, &record->members[i], offset);
        equals = scores[i] > best ? 1 : equals + (scores[i] == best);
        best = MAX(best, scores[i]);
    }
    trace.flags |= equals > 1 ? ACCESS_AMBIGUOUS : 0;
    for (unsigned i = 0; best && i < record->member_count; i++)
        if (scores[i] == best)
            enter_member(descent, &record->members[i], offset, trace);
}

static void descend(struct descent *descent, struct source_type *record, gint64 offset,
                    struct trace trace)
{
    for (int i = 0; i < descent->places->count; i++)
        if (descent->places->found[i].type == record && descent->places->found[i].offset == offset)
            descent->reached |= 1U << i;
    if (trace.depth > DEEPEST_FIELD || descent->records_entered++ > MOST_RECORDS_ENTERED)
        return;
    struct scan *scan = descent->recorder->scan;
    if (record == trace.owner && covers(descent, record, offset)) {
        emit(descent, identity_subject(scan, record), NULL, trace.flags | ACCESS_WHOLE);
    } else if (!(record->flags & TYPE_DEFINED)) {
        emit_by_offset(descent, identity_subject(scan, record), offset, trace.flags);
    } else if (record->tag == DW_TAG_union_type) {
        enter_union(descent, record, offset, trace);
    } else {
        /* A member without size shares its offset with the next, so only its selection finds it. */
        const struct place *selection = selection_in(descent, record, offset);
        bool sizeless = selection && selection->origin == PLACE_MEMBER &&
                        selection->member_size == 0 && descent->touch->kind == ACCESS_ADDRESS &&
                        offset < record->bit_size;
        struct member_span near = members_near(record, offset, descent->size);
        EACH_RECORD(const struct source_member, member, near.first, near.count)
            if (sizeless && member->bit_offset == offset
                    ? member->bit_size == 0
                    : is_touched(descent, record, member, offset))
                enter_member(descent, member, offset, trace);
    }
}

static bool has_selection(const struct places *places)
{
    EACH_RECORD(const struct place, place, places->found, (size_t)places->count)
        if (place->origin == PLACE_MEMBER || place->origin == PLACE_ALIAS)
            return true;
    return false;
}

/* The only member that the bits overlap. Sets `several` when there are more. */
static const struct source_member *only_member(const struct source_type *record, gint64 offset,
                                               gint64 size, bool *several)
{
    const struct source_member *found = NULL;
    struct member_span near = members_near(record, offset, size);
    EACH_RECORD(const struct source_member, member, near.first, near.count) {
        if (!member_overlaps(record, member, offset, size))
            continue;
        *several |= found != NULL;
        found = member;
    }
    return *several ? NULL : found;
}

/* Whether a scalar only carries a small struct, as when one is passed or copied in a register. */
static bool carries_object(const struct places *places, const struct place *place,
                           const struct touch *touch)
{
    LLVMTypeKind kind = LLVMGetTypeKind(touch->scalar);
    if (places->coerced || kind == LLVMStructTypeKind || kind == LLVMArrayTypeKind)
        return true;
    const struct source_type *type = needs_all_bits(touch) ? place->type : NULL;
    gint64 offset = place->offset;
    bool several = false;
    for (int depth = 0;
         depth < DEEPEST_FIELD && type && source_is_record(type) && type->tag != DW_TAG_union_type;
         depth++) {
        const struct source_member *member = only_member(type, offset, touch->size, &several);
        type = member ? member_enter(member, &offset) : NULL;
    }
    return several;
}

static void record_place(struct descent *descent, const struct place *place, unsigned flags)
{
    const struct touch *touch = descent->touch;
    if (place->offset < 0 || (place->type && !source_is_record(place->type)) ||
        (!place->type && !place->subject))
        return;
    descent->indexed = place->indexed;
    descent->copies = touch->kind != ACCESS_ADDRESS &&
                      (touch->scalar ? carries_object(descent->places, place, touch)
                                     : place->type || place->origin != PLACE_MEMBER);
    if (touch->kind == ACCESS_ADDRESS && place->origin != PLACE_MEMBER &&
        !(place->type ? address_leads_into(descent, place->type, place->offset)
                      : place->offset || flags & ACCESS_IMPLIED))
        return;
    if (place->type)
        descend(descent, place->type, place->offset, (struct trace){place->type, NULL, flags, 0});
    else
        emit_by_offset(descent, place->subject, place->offset, flags);
}

static bool holds_selections(const struct descent *descent, const struct place *place)
{
    if (!has_selection(descent->places))
        return !place->indexed || !place->type || places_choose(descent->places, NULL);
    return place->type ? holds_a_place(descent, place->type, place->offset, true)
                       : LLVMIsAGlobalVariable(descent->places->base) != NULL;
}

/* Unoptimised code names each struct on the way; its base counts unless it was cast to another. */
static void record_exact(struct descent *descent)
{
    const struct places *places = descent->places;
    for (int i = places->count; i-- > 0;) {
        const struct place *place = &places->found[i];
        if (!(descent->reached & 1U << i) &&
            (place->origin == PLACE_MEMBER || holds_selections(descent, place)))
            record_place(descent, place, descent->touch->flags);
    }
}

static void record_inferred(struct descent *descent)
{
    const struct places *places = descent->places;
    const struct touch *touch = descent->touch;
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
        record_place(descent, chosen, touch->flags);
    /* An extern variable is named by its symbol too, in case its struct's name is not enough. */
    const struct place *last = others.count ? &others.found[others.count - 1] : NULL;
    if (chosen && last && !last->type && last->origin == PLACE_BASE && !chosen->type)
        record_place(descent, last, touch->flags);
    else if (!chosen && (chosen = places_choose(places, NULL)))
        record_place(descent, chosen, touch->flags | ACCESS_IMPLIED);
}

void fields_record(struct recorder *recorder, const struct places *places,
                   const struct touch *touch)
{
    /* Clang initialises a local variable by copying a private constant, which the source lacks. */
    if (!places->count || touch->size == 0 ||
        (LLVMIsAGlobalVariable(places->base) && LLVMGetLinkage(places->base) == LLVMPrivateLinkage))
        return;
    struct descent descent = {recorder, places, touch, touch->size == UNKNOWN ? 1 : touch->size,
                              .reached = 0};
    if (recorder->scan->optimized)
        record_inferred(&descent);
    else
        record_exact(&descent);
}
