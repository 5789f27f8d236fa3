#include "store/sweep.h"

#include "common/each.h"
#include "store/bitcode.h"
#include "store/posting.h"

static void delete_item(struct db *db, hash_id item)
{
    hash_id type = db_number(db, "DELETE FROM definition WHERE id = ? RETURNING type", "l", item);
    if (type && !db_number(db, "SELECT 1 FROM definition WHERE type = ?", "l", type)) {
        db_run(db, "DELETE FROM member WHERE type = ?", "l", type);
        db_run(db, "DELETE FROM type WHERE id = ?", "l", type);
    }
    hash_id ir_type =
        db_number(db, "DELETE FROM sighting WHERE id = ? RETURNING ir_type", "l", item);
    if (ir_type && !db_number(db, "SELECT 1 FROM sighting WHERE ir_type = ?", "l", ir_type))
        db_run(db, "DELETE FROM ir_type WHERE id = ?", "l", ir_type);
    db_run(db, "DELETE FROM typedef WHERE id = ?", "l", item);
    db_run(db, "DELETE FROM file WHERE id = ?", "l", item);
}

void sweep_released(struct db *writer, const char *index)
{
    g_autoptr(GArray) items = db_numbers(writer, "DELETE FROM released_item RETURNING id", "");
    EACH(hash_id, item, items)
        if (!posting_exists(writer, *item))
            delete_item(writer, *item);
    sqlite3_stmt *rows = db_query(writer, "DELETE FROM released_content RETURNING content", "");
    while (db_step(writer, rows))
        bitcode_delete_if_unused(writer, index, (const char *)sqlite3_column_text(rows, 0));
}
