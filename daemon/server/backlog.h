/* daemon/server/backlog.h: bounds the memory that stalled clients hold together. Those who have
 * been still for longest give way first, and one client alone never does. Loop thread only. */
#ifndef TL_DAEMON_SERVER_BACKLOG_H
#define TL_DAEMON_SERVER_BACKLOG_H
#include "daemon/server/server.h"

/* Refuses large lines that are not finished. */
void backlog_trim_input(struct server *server);

/* Hangs up on clients that do not read; while the daemon is stopping, on all of them. */
void backlog_trim_output(struct server *server);
#endif
