/* store/shared.h: writes the records that modules share. */
#ifndef TL_STORE_SHARED_H
#define TL_STORE_SHARED_H
#include "store/db.h"

/* Stores each record of a shared_shape pack that the index does not have yet. */
void shared_insert(struct db *writer, GBytes *records);
#endif
