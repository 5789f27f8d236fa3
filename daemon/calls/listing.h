/* daemon/calls/listing.h: calls as users see them: each once, with names and places. Functions are
 * given as functions_named() gives them. Each result is a new array of struct call. */
#ifndef TL_DAEMON_CALLS_LISTING_H
#define TL_DAEMON_CALLS_LISTING_H
#include "daemon/calls/graph.h"

struct call {
    const char *caller, *caller_symbol;
    const char *callee, *callee_symbol; /* NULL when no callee is known */
    const char *via;
    struct location location;
    guint32 from, to; /* the original nodes */
    guint32 depth;
    guint16 column, kind;
};

enum call_direction { TOWARDS_CALLERS, TOWARDS_CALLEES };

struct call_search {
    enum call_direction direction;
    gint64 depth;
    bool only_direct;
};

/* The function at the call's far end. */
guint32 call_other(const struct call *call, enum call_direction direction);

/* In the order of a tree: a function's calls follow the nearest one that leads to it. */
GArray *calls_around(struct catalog *catalog, const GArray *functions, struct call_search search);

/* A shortest chain, or an empty array. */
GArray *calls_between(struct catalog *catalog, const GArray *from, const GArray *to,
                      bool only_direct);

/* The calls from or to whatever has exactly this name. */
GArray *calls_named(struct catalog *catalog, const char *name, enum call_direction direction);

GArray *calls_all(struct catalog *catalog);
#endif
