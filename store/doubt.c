#include "store/doubt.h"

#include "common/each.h"

void doubt_set(struct db *writer, const char *path, enum doubt_kind kind, const char *message)
{
    gint64 module = db_number(writer, "SELECT id FROM module WHERE path = ?", "t", path);
    if (!message)
        db_run(writer, "DELETE FROM doubt WHERE module = ? AND kind = ?", "li", module, kind);
    else if (module)
        db_run(writer, "REPLACE INTO doubt VALUES (?, ?, ?)", "lit", module, kind, message);
}

GArray *doubt_list(struct db *db, GStringChunk *strings)
{
    GArray *doubts = ARRAY_OF(struct doubt);
    for (sqlite3_stmt *rows = db_query(db, "SELECT module, kind, message FROM doubt", "");
         db_step(db, rows);) {
        struct doubt doubt = {sqlite3_column_int64(rows, 0), sqlite3_column_int(rows, 1),
                              db_column_text(rows, 2, strings)};
        g_array_append_val(doubts, doubt);
    }
    return doubts;
}
