#include "daemon/server/backlog.h"

#include "common/each.h"
#include "common/limits.h"
#include "daemon/server/connection.h"

enum { LARGEST_REQUESTS_HELD = 2, STALL_MILLISECONDS = 3000, STOPPING_STALL_MILLISECONDS = 1000 };

typedef struct backlog (*backlog_measure)(struct connection *connection);

/* The connection that must give way, or NULL. */
static struct connection *find_excess(struct server *server, backlog_measure measure, guint64 stall)
{
    struct connection *stillest = NULL;
    guint64 longest = 0;
    gint64 total = 0, holders = 0;
    EACH_POINTER(struct connection, connection, server->connections) {
        struct backlog held = measure(connection);
        total += held.bytes;
        holders += held.bytes > 0;
        if (held.bytes && held.still_for >= MAX(longest, stall)) {
            longest = held.still_for;
            stillest = connection;
        }
    }
    bool too_much =
        holders > 1 && total > LARGEST_REQUESTS_HELD * limit(LIMIT_REQUEST_MB) * MEGABYTE;
    return too_much || server->stop ? stillest : NULL;
}

void backlog_trim_input(struct server *server)
{
    for (struct connection *excess; (excess = find_excess(server, connection_unfinished_line, 0));)
        connection_refuse_line(excess);
}

void backlog_trim_output(struct server *server)
{
    guint64 stall = server->stop == STOP_NOW ? STOPPING_STALL_MILLISECONDS : STALL_MILLISECONDS;
    for (struct connection *excess;
         (excess = find_excess(server, connection_unread_output, stall));)
        connection_hang_up(excess);
}
