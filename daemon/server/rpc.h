/* daemon/server/rpc.h: JSON-RPC 2.0, apart from any socket. */
#ifndef TL_DAEMON_SERVER_RPC_H
#define TL_DAEMON_SERVER_RPC_H
#include "daemon/query/request.h"

enum stop_manner { STOP_NOT, STOP_WHEN_DONE, STOP_NOW };

/* The other end of one connection. Its callbacks get `owner`. */
struct peer {
    const struct services *services;
    void *owner;
    /* Takes `text`. Waits while the peer is behind with reading, unless the text is `optional`. */
    void (*send)(void *owner, GString *text, bool optional);
    bool (*has_left)(void *owner);
    bool (*is_stopping)(void *owner);
    void (*note_change)(void *owner);

    /* What the methods asked of the server. */
    bool subscribed;
    enum stop_manner stop;
};

/* Answers one line: a request, a notification or a batch. */
void rpc_answer(struct peer *peer, const GString *line);

/* New lines: an error that belongs to no request, and the `changed` notification. */
GString *rpc_error_line(const GError *error);
GString *rpc_changed_line(void);

/* The methods that are about the connection or the daemon, and need no index. */
extern const char *const server_methods[];
#endif
