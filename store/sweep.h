/* store/sweep.h: deletes what only replaced or removed modules held. */
#ifndef TL_STORE_SWEEP_H
#define TL_STORE_SWEEP_H
#include "store/db.h"

/* Costs as much as was released, whatever the size of the index. Needs a write transaction. */
void sweep_released(struct db *writer, const char *index);
#endif
