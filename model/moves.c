#include "model/moves.h"

#include <string.h>

#include "common/each.h"

/* Bounds the search, in pieces laid out. */
enum { MOST_WORK = 1 << 24 };

struct move_search {
    const struct packing_room *room;
    GArray *order;
    gint64 goal, work;
};

static guint declared_position(const GArray *order, guint position)
{
    return g_array_index(order, struct packed_member, position).member;
}

bool *moves_needed(const GArray *order)
{
    g_autofree guint *ends = g_new(guint, order->len + 1), *before = g_new(guint, order->len + 1);
    bool *moves = g_new(bool, order->len + 1);
    guint longest = 0; /* of the rising subsequences; ends[n] is the last position of the best with
                          n + 1 pieces */
    for (guint i = 0; i < order->len; i++) {
        guint low = 0, high = longest;
        while (low < high) {
            guint middle = (low + high) / 2;
            if (declared_position(order, ends[middle]) < declared_position(order, i))
                low = middle + 1;
            else
                high = middle;
        }
        before[i] = low ? ends[low - 1] : i;
        ends[low] = i;
        longest = MAX(longest, low + 1);
        moves[i] = true;
    }
    for (guint at = longest ? ends[longest - 1] : 0; longest--; at = before[at])
        moves[at] = false;
    return moves;
}

static guint count_moves(const GArray *order)
{
    g_autofree bool *moves = moves_needed(order);
    guint count = 0;
    for (guint i = 0; i < order->len; i++)
        count += moves[i];
    return count;
}

static void move_piece(GArray *order, guint from, guint to)
{
    struct packed_member piece = g_array_index(order, struct packed_member, from);
    g_array_insert_val(g_array_remove_index(order, from), to, piece);
}

/* Tries every series of so many moves. On success the order stays changed. */
static bool try_moves(struct move_search *search, guint count)
{
    GArray *order = search->order;
    search->work -= order->len;
    if (!count)
        return packing_size(search->room, order) <= search->goal;
    for (guint from = order->len; from-- > 0;)
        for (guint to = 0; to < order->len && search->work > 0; to++) {
            if (to == from)
                continue;
            move_piece(order, from, to);
            if (try_moves(search, count - 1))
                return true;
            move_piece(order, to, from);
        }
    return false;
}

/* Moves a piece back among its declared neighbours wherever that costs no room. */
static void undo_needless(struct move_search *search)
{
    GArray *order = search->order;
    for (guint from = 0, count = count_moves(order); from < order->len && search->work > 0; from++)
        for (guint to = 0; to < order->len; to++) {
            search->work -= order->len;
            move_piece(order, from, to);
            if (packing_size(search->room, order) <= search->goal && count_moves(order) < count) {
                count--;
                from = 0;
                break;
            }
            move_piece(order, to, from);
        }
}

void moves_minimize(const struct packing_room *room, const GArray *declared, GArray *best)
{
    gint64 goal = packing_size(room, best);
    undo_needless(&(struct move_search){room, best, goal, MOST_WORK});
    g_autoptr(GArray) order = g_array_copy((GArray *)declared);
    struct move_search search = {room, order, goal, MOST_WORK};
    for (guint count = 1, known = count_moves(best); count < known && search.work > 0; count++)
        if (try_moves(&search, count)) {
            memcpy(best->data, order->data, order->len * sizeof(struct packed_member));
            return;
        }
}
