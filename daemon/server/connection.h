/* daemon/server/connection.h: one client. Loop thread only.
 *
 * The loop only moves bytes. A connection's lines are answered one at a time, each on a new thread,
 * so no request waits for another client's, and a client that does not read stops only itself. */
#ifndef TL_DAEMON_SERVER_CONNECTION_H
#define TL_DAEMON_SERVER_CONNECTION_H
#include "daemon/server/server.h"

struct connection;

/* Takes the waiting client, or turns it away. */
void connection_accept(struct server *server);

/* Starts the next request, reads more, or closes, whichever is due. */
void connection_advance(struct connection *connection);

void connection_announce_change(struct connection *connection);

/* What the daemon holds for a client, and for how many milliseconds the client has not moved it. */
struct backlog {
    gint64 bytes;
    guint64 still_for;
};

struct backlog connection_unfinished_line(struct connection *connection);
struct backlog connection_unread_output(struct connection *connection);

/* Each makes one of those empty. */
void connection_refuse_line(struct connection *connection);
void connection_hang_up(struct connection *connection);
#endif
