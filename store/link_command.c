#include "store/link_command.h"

#include "common/each.h"

GPtrArray *program_missing_inputs(struct db *db, gint64 program, GStringChunk *strings)
{
    GPtrArray *paths = g_ptr_array_new();
    sqlite3_stmt *rows = db_query(
        db, "SELECT path FROM program_missing WHERE program = ? ORDER BY position", "l", program);
    while (db_step(db, rows))
        g_ptr_array_add(paths, (char *)db_column_text(rows, 0, strings));
    return paths;
}

const char *program_output(struct db *db, const char *name, GStringChunk *strings)
{
    const char *path = NULL;
    sqlite3_stmt *rows =
        db_query(db, "SELECT path FROM program_output JOIN program ON program = id WHERE name = ?",
                 "t", name);
    while (db_step(db, rows))
        path = db_column_text(rows, 0, strings);
    return path;
}

void program_set_link(struct db *writer, gint64 program, const char *output,
                      const GPtrArray *missing)
{
    program_forget_link(writer, program);
    db_run(writer, "INSERT INTO program_output VALUES (?, ?)", "lt", program, output);
    int position = 0;
    EACH_POINTER(const char, path, missing)
        db_run(writer, "INSERT INTO program_missing VALUES (?, ?, ?)", "lit", program, ++position,
               path);
}

void program_forget_link(struct db *writer, gint64 program)
{
    db_run(writer, "DELETE FROM program_output WHERE program = ?", "l", program);
    db_run(writer, "DELETE FROM program_missing WHERE program = ?", "l", program);
}
