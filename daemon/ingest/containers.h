/* daemon/ingest/containers.h: keeps the index in line with an archive or compilation database. */
#ifndef TL_DAEMON_INGEST_CONTAINERS_H
#define TL_DAEMON_INGEST_CONTAINERS_H
#include "daemon/ingest/gather.h"

/* Call once its members are stored. A new member joins the programs that had all the others. One
 * that has left is removed from the index; the result counts those. */
guint container_settle(struct db *writer, const struct container *container);
#endif
