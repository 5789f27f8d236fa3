/* daemon/ingest/move.h: an index that has moved with its tree. */
#ifndef TL_DAEMON_INGEST_MOVE_H
#define TL_DAEMON_INGEST_MOVE_H
#include "store/store.h"

/* Gives the launcher's modules, programs and troubles their new paths, if the index has moved and
 * their sources are found around its new place. An index that was copied away alone stays as it is.
 * Returns whether it changed. */
bool follow_move(struct store *store);
#endif
