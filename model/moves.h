/* model/moves.h: getting from the declared order of members to a small one in few moves. */
#ifndef TL_MODEL_MOVES_H
#define TL_MODEL_MOVES_H
#include "model/packing.h"

/* Both hold the same struct packed_member. `best` may become another order of its size, which fewer
 * moves lead to from `declared`. */
void moves_minimize(const struct packing_room *room, const GArray *declared, GArray *best);

/* New: for each piece of an order, whether it has to move. The others keep their declared order. */
bool *moves_needed(const GArray *order);
#endif
