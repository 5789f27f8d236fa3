/* store/shared.h: writes the records that modules share, and deletes those that none holds any
 * more. */
#ifndef TL_STORE_SHARED_H
#define TL_STORE_SHARED_H
#include "model/module.h"
#include "store/db.h"

/* Stores each of the shared records that the index does not have yet. */
void shared_insert(struct db *writer, const struct module_facts *facts);

/* Costs as much as was released, whatever the size of the index. Needs a write transaction. */
void sweep_released(struct db *writer, const char *index);
#endif
