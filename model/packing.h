/* model/packing.h: the order in which members take the least room. All sizes are bits. */
#ifndef TL_MODEL_PACKING_H
#define TL_MODEL_PACKING_H
#include <glib.h>
#include <stdbool.h>

struct packed_member {
    gint64 size, align;
    gint64 unit;    /* of a bit-field, the size of its type; otherwise 0 */
    bool not_first; /* it may not lie at offset 0 */
    guint member;   /* its place in the declaration */
};

/* The pieces go between `start` and the `last` ones, whose order is fixed. */
struct packing_room {
    gint64 start, align;
    GArray *last; /* struct packed_member */
};

gint64 align_up(gint64 offset, gint64 align);

/* Where a compiler puts the piece when the one before it ends at `end`. */
gint64 piece_offset(const struct packed_member *piece, gint64 end);

/* The size of the whole with the pieces in this order. */
gint64 packing_size(const struct packing_room *room, const GArray *pieces);

/* Reorders `pieces`, if that makes the whole smaller. Returns whether no order can do better. */
bool packing_minimize(const struct packing_room *room, GArray *pieces);
#endif
