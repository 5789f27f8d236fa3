#include "store/console/console.h"

#include <string.h>

#include "common/error.h"
#include "common/limits.h"

#define READ_ONLY "sql is read-only: it takes one SELECT statement"

/* Memory and time are checked between steps, so these bound what one stretch of steps can take. */
enum { STEPS_BETWEEN_CHECKS = 256, MOST_STEPS_IN_PROGRAM = 10000, VALUE_MB = 1, MEMORY_MB = 512 };

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3, sqlite3_close)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3_stmt, sqlite3_finalize)

struct query_watch {
    const struct console_client *client;
    gint64 deadline, most_memory;
    GError *error;
};

static int must_stop(void *data)
{
    struct query_watch *watch = data;
    if (watch->error || !watch->client->continues(watch->client->owner, &watch->error))
        return true;
    if (g_get_monotonic_time() > watch->deadline)
        limit_exceeded(LIMIT_SQL_SECONDS, &watch->error);
    else if (sqlite3_memory_used() > watch->most_memory)
        fail(&watch->error, ERROR_LIMIT, "the query needs more memory than %d MB", MEMORY_MB);
    return watch->error != NULL;
}

static bool is_among(const char *word, const char *const *words)
{
    g_autofree char *lower = g_ascii_strdown(word, -1);
    return g_strv_contains(words, lower);
}

static int authorize(void *data, int action, const char *first, const char *second,
                     G_GNUC_UNUSED const char *database, G_GNUC_UNUSED const char *trigger)
{
    static const char *const pragmas[] = {"table_info", "table_xinfo", "table_list", NULL};
    static const char *const unsafe[] = {"load_extension", "fts3_tokenizer", NULL};
    if (action == SQLITE_SELECT || action == SQLITE_READ || action == SQLITE_RECURSIVE ||
        (action == SQLITE_FUNCTION && !is_among(second, unsafe)) ||
        (action == SQLITE_PRAGMA && is_among(first, pragmas)) ||
        /* SQLite asks this when it sets up json_each() and its like, and writes nothing. */
        (action == SQLITE_UPDATE && strcmp(first, "sqlite_master") == 0))
        return SQLITE_OK;
    struct query_watch *watch = data;
    if (!watch->error)
        fail(&watch->error, ERROR_INVALID_PARAMS, READ_ONLY);
    return SQLITE_DENY;
}

static int prepare_connection(sqlite3 *sqlite, const struct table_source *source,
                              struct query_watch *watch)
{
    int code = tables_create(sqlite, source, must_stop, watch);
    if (code == SQLITE_OK)
        code = sqlite3_exec(sqlite, "PRAGMA temp_store = MEMORY; PRAGMA query_only = ON", NULL,
                            NULL, NULL);
    sqlite3_limit(sqlite, SQLITE_LIMIT_ATTACHED, 0);
    sqlite3_limit(sqlite, SQLITE_LIMIT_LENGTH, VALUE_MB * MEGABYTE);
    sqlite3_limit(sqlite, SQLITE_LIMIT_VDBE_OP, MOST_STEPS_IN_PROGRAM);
    sqlite3_set_authorizer(sqlite, authorize, watch);
    sqlite3_progress_handler(sqlite, STEPS_BETWEEN_CHECKS, must_stop, watch);
    return code;
}

static bool fail_query(sqlite3 *sqlite, const struct table_source *source,
                       struct query_watch *watch)
{
    const char *message = sqlite3_errmsg(sqlite);
    if (watch->error)
        return false;
    if (sqlite3_errcode(sqlite) == SQLITE_TOOBIG)
        return fail(&watch->error, ERROR_LIMIT, "a value or row is larger than %d MB", VALUE_MB);
    if (sqlite3_errcode(sqlite) == SQLITE_NOMEM)
        return fail(&watch->error, ERROR_LIMIT, "the query is too large");
    if (strstr(message, "may not be modified"))
        return fail(&watch->error, ERROR_INVALID_PARAMS, READ_ONLY);
    g_autoptr(GString) text = g_string_new(message);
    if (g_str_has_prefix(message, "no such table"))
        for (const struct table *table = source->tables; table->name; table++)
            g_string_append_printf(text, "%s%s", table == source->tables ? "; there are " : ", ",
                                   table->name);
    return fail(&watch->error, ERROR_INVALID_PARAMS, "%s", text->str);
}

static struct sql_value read_value(sqlite3_stmt *row, int column)
{
    int type = sqlite3_column_type(row, column);
    if (type == SQLITE_INTEGER)
        return (struct sql_value){VALUE_INTEGER, .integer = sqlite3_column_int64(row, column)};
    if (type == SQLITE_FLOAT)
        return (struct sql_value){VALUE_REAL, .real = sqlite3_column_double(row, column)};
    if (type == SQLITE_NULL)
        return (struct sql_value){.kind = VALUE_NULL};
    const char *bytes = sqlite3_column_blob(row, column);
    return (struct sql_value){type == SQLITE_TEXT ? VALUE_TEXT : VALUE_BLOB,
                              .bytes = bytes ? bytes : "",
                              .size = sqlite3_column_bytes(row, column)};
}

static bool send_rows(sqlite3_stmt *statement, struct query_watch *watch)
{
    int count = sqlite3_column_count(statement), code;
    g_autofree struct sql_value *values = g_new(struct sql_value, count);
    while ((code = sqlite3_step(statement)) == SQLITE_ROW && !watch->error) {
        for (int i = 0; i < count; i++)
            values[i] = read_value(statement, i);
        if (!watch->client->take_row(watch->client->owner, values, count, &watch->error))
            return false;
    }
    return code == SQLITE_DONE && !watch->error;
}

static bool check_statement(sqlite3_stmt *statement, const char *rest, struct query_watch *watch)
{
    if (!statement)
        return fail(&watch->error, ERROR_INVALID_PARAMS, "the query is empty");
    g_autoptr(sqlite3_stmt) second = NULL;
    int code = sqlite3_prepare_v2(sqlite3_db_handle(statement), rest, -1, &second, NULL);
    if (watch->error)
        return false;
    return (code == SQLITE_OK && !second && sqlite3_stmt_readonly(statement)) ||
           fail(&watch->error, ERROR_INVALID_PARAMS, READ_ONLY);
}

static GPtrArray *run(const char *sql, const struct table_source *source, struct query_watch *watch)
{
    g_autoptr(sqlite3) sqlite = NULL;
    g_autoptr(sqlite3_stmt) statement = NULL;
    const char *rest;
    if (sqlite3_open_v2(":memory:", &sqlite, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL) !=
            SQLITE_OK ||
        prepare_connection(sqlite, source, watch) != SQLITE_OK ||
        sqlite3_prepare_v2(sqlite, sql, -1, &statement, &rest) != SQLITE_OK ||
        !check_statement(statement, rest, watch) || !send_rows(statement, watch)) {
        fail_query(sqlite, source, watch);
        return NULL;
    }
    GPtrArray *columns = g_ptr_array_new_with_free_func(g_free);
    for (int i = 0; i < sqlite3_column_count(statement); i++)
        g_ptr_array_add(columns, g_utf8_make_valid(sqlite3_column_name(statement, i), -1));
    return columns;
}

GPtrArray *console_query(const char *sql, const struct table_source *source,
                         const struct console_client *client, GError **error)
{
    struct query_watch watch = {client,
                                g_get_monotonic_time() + limit(LIMIT_SQL_SECONDS) * G_USEC_PER_SEC,
                                sqlite3_memory_used() + MEMORY_MB * MEGABYTE, NULL};
    GPtrArray *columns = run(sql, source, &watch);
    if (!columns)
        g_propagate_error(error, watch.error);
    return columns;
}
