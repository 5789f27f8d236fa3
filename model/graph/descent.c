#include "model/graph/descent.h"

#include <string.h>

#include "model/graph/members.h"

enum { DEEPEST_FIELD = 32, LONGEST_PATH = 1024 };

/* How well an arm of a union suits an access. */
enum { FITS_AT_ALL = 2, FITS_KIND = 4, FITS_SIZE = 8, FITS_INDEX = 16, FITS_PLACE = 64 };

/* The named type that gets the credit, and the path from it so far. */
struct trace {
    struct type_node *owner;
    const char *path;
    unsigned flags;
    int depth;
};

/* One bit where the access has no size. */
static gint64 extent(const struct descent *descent)
{
    return descent->size == UNKNOWN ? 1 : descent->size;
}

static bool is_named(const struct type_node *type)
{
    return type->qualified_name != NULL;
}

static const struct clue *selection_in(const struct descent *descent, const struct type_node *type,
                                       gint64 offset)
{
    EACH_RECORD(const struct clue, clue, descent->clues, descent->clue_count)
        if (clue->type == type && clue->offset == offset && clue->selects)
            return clue;
    return NULL;
}

static bool holds_clue(const struct clue *clue, struct type_node *type, gint64 offset)
{
    return node_is_record(clue->type) && holds_at(type, offset, clue->type, clue->offset);
}

static bool meets_any_clue(const struct descent *descent, struct type_node *type, gint64 offset)
{
    EACH_RECORD(const struct clue, clue, descent->clues, descent->clue_count)
        if (holds_clue(clue, type, offset))
            return true;
    return false;
}

bool descent_meets_selection(const struct descent *descent, struct type_node *type, gint64 offset)
{
    EACH_RECORD(const struct clue, clue, descent->clues, descent->clue_count)
        if (clue->selects && holds_clue(clue, type, offset))
            return true;
    return false;
}

static bool is_floating(const struct type_node *type)
{
    const char *name = type->shape == SHAPE_BASIC && type->name ? type->name : "";
    return strcasestr(name, "float") || strstr(name, "double") || strcmp(name, "f32") == 0 ||
           strcmp(name, "f64") == 0;
}

bool descent_needs_all_bits(const struct descent *descent)
{
    guint64 all = descent->size >= 64 ? ALL_BITS : (G_GUINT64_CONSTANT(1) << descent->size) - 1;
    return (descent->bits & all) == all;
}

static enum scalar_class class_of(const struct type_node *type)
{
    if (type->shape == SHAPE_POINTER)
        return SCALAR_POINTER;
    return is_floating(type) ? SCALAR_OTHER : SCALAR_INTEGER;
}

static int scalar_fit(const struct descent *descent, const struct node_member *member,
                      const struct type_node *type, gint64 offset)
{
    bool same_size = member->bit_field ? !descent_needs_all_bits(descent)
                                       : offset == 0 && type->bit_size == descent->size;
    return FITS_AT_ALL + (class_of(type) == descent->scalar ? FITS_KIND : 0) +
           (same_size ? FITS_SIZE : 0);
}

/* The bits that matter decide only between members that share the bytes touched. */
static bool is_touched(const struct descent *descent, const struct type_node *record,
                       const struct node_member *member, gint64 offset)
{
    if (!member_overlaps(record, member, offset, extent(descent)))
        return false;
    gint64 start = member->bit_offset - offset, end = start + member->bit_size;
    if (!descent->scalar || extent(descent) > 64 || member->bit_size <= 0 ||
        (!member->bit_field && start <= 0 && end >= extent(descent)))
        return true;
    guint64 below_end = end >= 64 ? ALL_BITS : (G_GUINT64_CONSTANT(1) << MAX(end, 0)) - 1;
    return (descent->bits & below_end) >> MAX(start, 0) != 0;
}

static int fit(struct descent *descent, const struct node_member *member, gint64 offset, int depth)
{
    struct type_node *type = member_enter(member, &offset);
    if (!type || depth > DEEPEST_FIELD)
        return 0;
    int score = descent->indexed && type != node_bare(member->type) ? FITS_INDEX : 0;
    if (!descent->scalar && offset == 0 &&
        (type == descent->wanted || member->bit_size == descent->size))
        return score + FITS_PLACE;
    if (!node_is_record(type))
        return score + (descent->scalar ? scalar_fit(descent, member, type, offset) : FITS_AT_ALL);
    int best = FITS_AT_ALL;
    if (descent->records_entered++ > MOST_RECORDS_ENTERED)
        return best;
    struct member_span near = members_near(type, offset, extent(descent));
    EACH_RECORD(const struct node_member, inner, near.first, near.count)
        if (is_touched(descent, type, inner, offset))
            best = MAX(best, fit(descent, inner, offset, depth + 1));
    /* Unoptimised code that went through a struct would have selected its member. */
    bool passed_over = descent->selects_each_struct && type->tag != TAG_UNION && descent->scalar;
    return score + best - (passed_over ? 1 : 0);
}

static int arm_fit(struct descent *descent, const struct node_member *arm, gint64 offset)
{
    gint64 inner = offset;
    struct type_node *type = member_enter(arm, &inner);
    return fit(descent, arm, offset, 0) +
           (meets_any_clue(descent, type, inner) ? 2 * FITS_PLACE : 0);
}

static bool covers(const struct descent *descent, struct type_node *type, gint64 offset)
{
    if (descent->kind == ACCESS_ADDRESS || selection_in(descent, type, offset) ||
        descent_meets_selection(descent, type, offset))
        return false;
    /* A copy of unknown length is of whole objects, unless it starts in an array of bytes. */
    bool in_array = false;
    if (descent->size == UNKNOWN)
        return offset == 0 &&
               !(lies_in_member(type, 0, &in_array) && in_array && descent->optimized);
    const struct node_member *last =
        type->ordered && type->member_count ? &type->members[type->member_count - 1] : NULL;
    gint64 data_size =
        last && last->bit_size > 0 ? last->bit_offset + last->bit_size : type->bit_size;
    bool spanned = offset <= 0 && data_size > 0 && offset + extent(descent) >= data_size;
    return descent->copies && (spanned || (descent->coerced && type->tag != TAG_UNION));
}

/* An address is that of the outermost member which starts there, unless more is known. */
bool descent_leads_into(const struct descent *descent, struct type_node *type, gint64 offset)
{
    const struct type_node *wanted = descent->wanted;
    return offset != 0 || descent_meets_selection(descent, type, offset) ||
           (wanted && wanted != type && holds_at(type, 0, wanted, 0)) || descent->implied;
}

static void descend(struct descent *descent, struct type_node *record, gint64 offset,
                    struct trace trace);

static void enter_member(struct descent *descent, const struct node_member *member, gint64 offset,
                         struct trace trace)
{
    struct type_node *type = member_enter(member, &offset);
    bool is_field = member->kind == MEMBER_FIELD || member->kind == MEMBER_VARIANT;
    bool goes_on = node_is_record(type) && (descent->kind != ACCESS_ADDRESS || !member->name ||
                                            descent_leads_into(descent, type, offset));
    char path[LONGEST_PATH];
    if (is_field && member->name && trace.path) {
        g_snprintf(path, sizeof path, "%s.%s", trace.path, member->name);
        trace.path = path;
    } else if (is_field && member->name) {
        trace.path = member->name;
    }
    if (goes_on && !is_named(type) && !(member->name && covers(descent, type, offset))) {
        trace.depth++;
        descend(descent, type, offset, trace);
        return;
    }
    descent->member = member;
    descent->member_offset = offset;
    if (is_field && trace.path)
        descent->visitor.field(descent->visitor.owner, trace.owner, trace.path, trace.flags);
    if (descent->visitor.passed && !(trace.flags & ACCESS_IMPLIED)) {
        if (member->kind == MEMBER_BASE)
            descent->visitor.passed(descent->visitor.owner, trace.owner);
        if (type && type->shape == SHAPE_ENUM)
            descent->visitor.passed(descent->visitor.owner, type);
    }
    if (goes_on &&
        (is_field || descent->kind != ACCESS_ADDRESS || descent_leads_into(descent, type, offset)))
        descend(descent, type, offset, (struct trace){type, NULL, trace.flags, trace.depth + 1});
}

static void enter_union(struct descent *descent, struct type_node *record, gint64 offset,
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

static void descend(struct descent *descent, struct type_node *record, gint64 offset,
                    struct trace trace)
{
    EACH_RECORD(struct clue, clue, descent->clues, descent->clue_count)
        clue->reached |= clue->type == record && clue->offset == offset;
    if (trace.depth > DEEPEST_FIELD || descent->records_entered++ > MOST_RECORDS_ENTERED)
        return;
    if (record == trace.owner && covers(descent, record, offset)) {
        descent->member = NULL;
        descent->visitor.field(descent->visitor.owner, record, NULL, trace.flags | ACCESS_WHOLE);
    } else if (!(record->flags & TYPE_DEFINED)) {
        descent->visitor.unknown(descent->visitor.owner, record, offset, trace.flags);
    } else if (record->tag == TAG_UNION) {
        enter_union(descent, record, offset, trace);
    } else {
        /* A member without size shares its offset with the next, so only its selection finds it. */
        const struct clue *selection = selection_in(descent, record, offset);
        bool sizeless = selection && selection->sizeless && descent->kind == ACCESS_ADDRESS &&
                        offset < record->bit_size;
        struct member_span near = members_near(record, offset, extent(descent));
        EACH_RECORD(const struct node_member, member, near.first, near.count)
            if (sizeless && member->bit_offset == offset
                    ? member->bit_size == 0
                    : is_touched(descent, record, member, offset))
                enter_member(descent, member, offset, trace);
    }
}

void descent_run(struct descent *descent, struct type_node *record, gint64 offset, unsigned flags)
{
    g_assert(node_is_record(record) && descent->size != 0);
    descend(descent, record, offset, (struct trace){record, NULL, flags, 0});
}
