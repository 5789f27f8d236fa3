#include "common/limits.h"

#include "common/error.h"

static const struct {
    const char *variable, *excess, *unit;
    gint64 standard;
} limits[] = {
    [LIMIT_REQUEST_MB] = {"TYPELINK_MAX_REQUEST_MB", "the request is larger than", "MB", 32},
    [LIMIT_JSON_DEPTH] = {"TYPELINK_MAX_JSON_DEPTH", "the JSON nests deeper than", "levels", 64},
    [LIMIT_CONNECTIONS] = {"TYPELINK_MAX_CONNECTIONS", "the daemon is full at", "connections",
                           1024},
    [LIMIT_MODULE_MB] = {"TYPELINK_MAX_MODULE_MB", "the file is larger than", "MB", 1024},
    [LIMIT_WORKER_SECONDS] = {"TYPELINK_WORKER_SECONDS", "reading it took longer than", "seconds",
                              300},
    [LIMIT_WORKER_MB] = {"TYPELINK_WORKER_MB", "reading it needs more memory than", "MB", 8192},
    [LIMIT_SQL_SECONDS] = {"TYPELINK_SQL_SECONDS", "the query ran longer than", "seconds", 10},
    [LIMIT_IDLE_SECONDS] = {"TYPELINK_IDLE_SECONDS", "idle for longer than", "seconds", 3600},
    [LIMIT_JOBS] = {"TYPELINK_JOBS", "more workers than", "processes", 0},
    [LIMIT_CACHE_MB] = {"TYPELINK_CACHE_MB", "the cache is larger than", "MB", 1024},
    [LIMIT_LIVE_SECONDS] = {"TYPELINK_LIVE_SECONDS", "a live link is idle for longer than",
                            "seconds", 600},
};

static bool parse(const char *text, gint64 *value)
{
    return g_ascii_string_to_signed(text, 10, 1, G_MAXINT32, value, NULL);
}

gint64 limit(enum limit which)
{
    const char *text = g_getenv(limits[which].variable);
    gint64 value;
    if (text && parse(text, &value))
        return value;
    return which == LIMIT_JOBS ? g_get_num_processors() : limits[which].standard;
}

bool limit_exceeded(enum limit which, GError **error)
{
    return fail(error, ERROR_LIMIT,
                "%s %" G_GINT64_FORMAT " %s; to allow more, run 'typelink stop' and set %s",
                limits[which].excess, limit(which), limits[which].unit, limits[which].variable);
}

bool limits_check(GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(limits); i++) {
        const char *text = g_getenv(limits[i].variable);
        if (text && *text && !parse(text, &(gint64){0}))
            return fail(error, ERROR_INVALID_PARAMS, "%s must be a positive whole number, not '%s'",
                        limits[i].variable, text);
    }
    return true;
}
