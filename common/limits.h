/* common/limits.h: every adjustable limit. Each is read from an environment variable. */
#ifndef TL_COMMON_LIMITS_H
#define TL_COMMON_LIMITS_H
#include <glib.h>
#include <stdbool.h>

#define MEGABYTE (G_GINT64_CONSTANT(1) << 20)

enum limit {
    LIMIT_REQUEST_MB,
    LIMIT_JSON_DEPTH,
    LIMIT_CONNECTIONS,
    LIMIT_MODULE_MB,
    LIMIT_WORKER_SECONDS,
    LIMIT_WORKER_MB,
    LIMIT_SQL_SECONDS,
    LIMIT_IDLE_SECONDS,
    LIMIT_JOBS,
    LIMIT_CACHE_MB,
    LIMIT_LIVE_SECONDS,
};

gint64 limit(enum limit which);

/* Fails with ERROR_LIMIT and a message that names the limit and how to raise it. */
bool limit_exceeded(enum limit which, GError **error);

/* Fails when a variable is set to anything but a positive whole number. */
bool limits_check(GError **error);
#endif
