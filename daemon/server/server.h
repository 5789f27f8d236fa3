/* daemon/server/server.h: the daemon's life, from taking an index to leaving it. Loop thread only.
 */
#ifndef TL_DAEMON_SERVER_SERVER_H
#define TL_DAEMON_SERVER_SERVER_H
#include <sys/stat.h>
#include <uv.h>

#include "daemon/server/rpc.h"

struct server {
    struct services services;
    char *socket;
    struct stat socket_identity;

    uv_loop_t loop;
    uv_pipe_t listener;
    uv_timer_t tick;
    uv_signal_t signals[2];
    GPtrArray *connections;
    guint64 idle_since, stopping_since; /* the loop's milliseconds */
    _Atomic enum stop_manner stop;      /* any thread may read it */
};

/* Opens the index in the resolved folder `index`, and listens. The caller holds its lock. */
struct server *server_open(const char *index, GError **error);

/* Serves until the daemon should leave, then frees the server. */
void server_run(struct server *server);

void server_stop(struct server *server, enum stop_manner manner);
void server_announce_change(struct server *server);
void server_forget(struct server *server, void *connection);
#endif
