/* Sorting by alignment is optimal when each size is a multiple of its alignment and nothing comes
 * first. Bases, over-aligned members and bit-fields make it bin packing. So several searches run
 * until one leaves no avoidable padding, those that disturb the declared order least first: filling
 * its holes, the sort, two greedy fills of sorted orders, and an exact search. */
#include "model/packing.h"

#include <string.h>

#include "common/each.h"

enum { MOST_STATES = 1 << 17, MOST_GROUPS_SCANNED = 512 };

/* Interchangeable pieces, which lie side by side in a sorted array. */
struct group {
    const struct packed_member *next;
    guint count, stride;
};

gint64 align_up(gint64 offset, gint64 align)
{
    return (offset + align - 1) / align * align;
}

gint64 piece_offset(const struct packed_member *piece, gint64 end)
{
    if (piece->unit && end % piece->align + piece->size <= piece->unit)
        return end;
    return align_up(MAX(end, piece->not_first), piece->align);
}

static gint64 end_after(const GArray *pieces, gint64 end)
{
    EACH(const struct packed_member, piece, pieces)
        end = piece_offset(piece, end) + piece->size;
    return end;
}

static gint64 size_ending_at(const struct packing_room *room, gint64 end)
{
    return align_up(end_after(room->last, end), room->align);
}

gint64 packing_size(const struct packing_room *room, const GArray *pieces)
{
    return size_ending_at(room, end_after(pieces, room->start));
}

static int bit_fields_last(gconstpointer left, gconstpointer right, G_GNUC_UNUSED gpointer room)
{
    const struct packed_member *a = left, *b = right;
    return COMPARE(b->unit ? 0 : b->align, a->unit ? 0 : a->align);
}

/* Equal when either may stand in the other's place without changing any padding. */
static int strictest_first(gconstpointer left, gconstpointer right, gpointer room)
{
    const struct packed_member *a = left, *b = right;
    gint64 period = ((const struct packing_room *)room)->align;
    gint64 a_keys[] = {a->align, -a->unit, a->unit ? a->size : (a->size - 1) % period,
                       a->not_first};
    gint64 b_keys[] = {b->align, -b->unit, b->unit ? b->size : (b->size - 1) % period,
                       b->not_first};
    for (size_t i = 0; i < G_N_ELEMENTS(a_keys); i++)
        if (a_keys[i] != b_keys[i])
            return COMPARE(b_keys[i], a_keys[i]);
    return 0;
}

static GArray *sorted(const GArray *pieces, GCompareDataFunc order, const struct packing_room *room)
{
    GArray *copy = g_array_copy((GArray *)pieces);
    g_array_sort_with_data(copy, order, (gpointer)room); /* stable */
    return copy;
}

static GArray *groups_of(const GArray *pieces, const struct packing_room *room)
{
    GArray *groups = ARRAY_OF(struct group);
    EACH(const struct packed_member, piece, pieces) {
        if (!groups->len || strictest_first(piece - 1, piece, (gpointer)room) != 0)
            g_array_append_vals(groups, &(struct group){.next = piece}, 1);
        g_array_index(groups, struct group, groups->len - 1).count++;
    }
    return groups;
}

/* Always takes the piece that needs the least padding, and among those the earliest. */
static GArray *fill_greedily(const struct packing_room *room, const GArray *pieces)
{
    g_autoptr(GArray) groups = groups_of(pieces, room);
    GArray *order = ARRAY_OF(struct packed_member);
    struct group *first = (struct group *)groups->data, *stop = first + groups->len;
    for (gint64 end = room->start; first < stop;) {
        struct group *best = first;
        gint64 lowest = G_MAXINT64;
        EACH_RECORD(struct group, group, first, (size_t)MIN(stop - first, MOST_GROUPS_SCANNED)) {
            gint64 offset = piece_offset(group->next, end);
            best = offset < lowest ? group : best;
            if ((lowest = MIN(lowest, offset)) == end)
                break;
        }
        end = lowest + best->next->size;
        g_array_append_vals(order, best->next++, 1);
        if (--best->count == 0) {
            memmove(first + 1, first, (best - first) * sizeof *first);
            first++;
        }
    }
    return order;
}

static guint taken_from(const struct group *group, guint state)
{
    return state / group->stride % (group->count + 1);
}

/* A state counts the pieces taken from each group. Ending earlier never harms what follows, so each
 * state needs only its earliest end. NULL when there are too many states. */
static GArray *search_exactly(const struct packing_room *room, const GArray *pieces)
{
    g_autoptr(GArray) groups = groups_of(pieces, room);
    guint64 states = 1;
    EACH(struct group, group, groups) {
        group->stride = states;
        if ((states *= group->count + 1) > MOST_STATES)
            return NULL;
    }
    g_autofree struct step {
        gint64 end;
        const struct group *last;
    } *steps = g_new0(struct step, states);
    steps[0].end = room->start;
    for (guint state = 1; state < states; state++)
        EACH(const struct group, group, groups) {
            guint taken = taken_from(group, state);
            if (!taken)
                continue;
            const struct packed_member *piece = &group->next[taken - 1];
            gint64 end = piece_offset(piece, steps[state - group->stride].end) + piece->size;
            if (!steps[state].last || end <= steps[state].end)
                steps[state] = (struct step){end, group};
        }
    GArray *order = g_array_set_size(ARRAY_OF(struct packed_member), pieces->len);
    for (guint state = states - 1, i = pieces->len; steps[state].last;) {
        const struct group *group = steps[state].last;
        g_array_index(order, struct packed_member, --i) = group->next[taken_from(group, state) - 1];
        state -= group->stride;
    }
    return order;
}

/* Takes `candidate`. Returns the size of whichever is kept. */
static gint64 keep_smaller(const struct packing_room *room, GArray *best, GArray *candidate)
{
    if (packing_size(room, candidate) < packing_size(room, best))
        memcpy(best->data, candidate->data, best->len * sizeof(struct packed_member));
    g_array_unref(candidate);
    return packing_size(room, best);
}

bool packing_minimize(const struct packing_room *room, GArray *pieces)
{
    gint64 tightest = room->start;
    EACH(const struct packed_member, piece, pieces)
        tightest += piece->size;
    gint64 bound = size_ending_at(room, tightest);
    if (packing_size(room, pieces) == bound)
        return true;
    g_autoptr(GArray) declared = g_array_copy(pieces);
    g_autoptr(GArray) strict = sorted(pieces, strictest_first, room);
    g_autoptr(GArray) whole_first = sorted(strict, bit_fields_last, room);
    if (keep_smaller(room, pieces, fill_greedily(room, declared)) == bound ||
        keep_smaller(room, pieces, sorted(declared, bit_fields_last, room)) == bound ||
        keep_smaller(room, pieces, fill_greedily(room, whole_first)) == bound ||
        keep_smaller(room, pieces, fill_greedily(room, strict)) == bound)
        return true;
    GArray *exact = search_exactly(room, strict);
    if (exact)
        keep_smaller(room, pieces, exact);
    return exact != NULL;
}
