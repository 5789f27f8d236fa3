/* client/session.h: the client's connection to an index's daemon, which it starts when needed. */
#ifndef TL_CLIENT_SESSION_H
#define TL_CLIENT_SESSION_H
#include "common/endpoint.h"
#include "common/json.h"
#include "common/lines.h"

/* If set, it waits until the socket can be read, or returns false to give the call up. */
struct session_waiter {
    bool (*wait)(void *owner, int socket);
    void *owner;
};

typedef struct session {
    char *index;     /* the resolved folder */
    bool named;      /* by the user, rather than found */
    bool create;     /* the folder, if it is missing */
    bool is_hurried; /* a build waits for it */
    int socket;      /* -1 until the first call */
    int daemon_pid;
    struct lines input;
    enum {
        LOSS_NONE,
        LOSS_UNREAD,
        LOSS_SILENT,
        LOSS_ENDED,
        LOSS_ABANDONED
    } loss;            /* why the last call had no answer */
    cJSON *error_data; /* of the last failed call */
    struct session_waiter waiter;
} session;

/* The index is `folder`, or with NULL $TYPELINK_INDEX, the nearest .typelink at or above the
 * working directory, or ./.typelink. Nothing is opened yet. */
struct session *session_new(const char *folder, bool create);
void session_free(struct session *session);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(session, session_free)

/* New: the nearest .typelink at or above `folder`, or NULL. */
char *index_above(const char *folder);

/* Connects, unless connected, to a daemon of this version. */
bool session_connect(struct session *session, GError **error);

/* The method's result. `params` may be NULL. After ERROR_DAEMON the next call connects again. */
cJSON *session_call(struct session *session, const char *method, const cJSON *params,
                    GError **error);
/* The same as JSON text, in which no number has been rounded. */
GString *session_call_text(struct session *session, const char *method, const cJSON *params,
                           GError **error);

/* Returns once the daemon, if there was one, has gone. */
bool session_stop(struct session *session, bool let_finish, GError **error);
#endif
