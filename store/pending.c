#include "store/pending.h"

void pending_begin(struct db *writer, const char *path)
{
    db_run(writer,
           "INSERT OR IGNORE INTO pending SELECT ?1 WHERE NOT EXISTS (SELECT 1 FROM module WHERE "
           "path = ?1)",
           "t", path);
}

void pending_end(struct db *writer, const char *path)
{
    db_run(writer, "DELETE FROM pending WHERE path = ?", "t", path);
}

GPtrArray *pending_paths(struct db *db, GStringChunk *strings)
{
    GPtrArray *paths = g_ptr_array_new();
    sqlite3_stmt *rows = db_query(db,
                                  "SELECT path FROM pending WHERE NOT EXISTS (SELECT 1 FROM module "
                                  "WHERE module.path = pending.path) ORDER BY path",
                                  "");
    while (db_step(db, rows))
        g_ptr_array_add(paths, (char *)db_column_text(rows, 0, strings));
    return paths;
}
