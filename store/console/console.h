/* store/console/console.h: runs a user's SQL.
 *
 * The connection is private and in memory. It has never opened the index, which it sees only
 * through the given tables, so no statement can change it. */
#ifndef TL_STORE_CONSOLE_CONSOLE_H
#define TL_STORE_CONSOLE_CONSOLE_H
#include "store/console/table.h"

struct sql_value {
    enum { VALUE_NULL, VALUE_INTEGER, VALUE_REAL, VALUE_TEXT, VALUE_BLOB } kind;
    gint64 integer;
    double real;
    const char *bytes; /* text need not be UTF-8 */
    size_t size;
};

/* Where the answer goes. Either function may fail the query. */
struct console_client {
    bool (*continues)(void *owner, GError **error);
    bool (*take_row)(void *owner, const struct sql_value *values, int count, GError **error);
    void *owner;
};

/* Runs one statement that only reads. Returns the new names of its columns, or fails with
 * ERROR_INVALID_PARAMS, ERROR_LIMIT or the client's error. */
GPtrArray *console_query(const char *sql, const struct table_source *source,
                         const struct console_client *client, GError **error);
#endif
