/* client/daemon.h: finding, starting and dialling the daemon. */
#ifndef TL_CLIENT_DAEMON_H
#define TL_CLIENT_DAEMON_H
#include <glib.h>
#include <stdbool.h>

/* A connected socket, or -1. `error` stays unset when there is simply no daemon. */
int daemon_dial(const char *index, int *pid, GError **error);

/* Returns once a new daemon listens. `error` stays unset when another process holds the index. */
bool daemon_start(const char *index, GError **error);
#endif
