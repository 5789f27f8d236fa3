#include "store/program.h"

#include "common/each.h"
#include "common/error.h"
#include "common/suggest.h"

static gint64 program_find(struct db *db, const char *name)
{
    return db_number(db, "SELECT id FROM program WHERE name = ?", "t", name);
}

bool program_require(struct db *db, const char *name, gint64 *program, GError **error)
{
    *program = name ? program_find(db, name) : 0;
    if (*program || !name)
        return true;
    g_autoptr(GStringChunk) strings = g_string_chunk_new(1024);
    g_autoptr(GPtrArray) names = program_names(db, strings), near = suggest(name, names);
    g_autofree char *hint = suggestion_text(near);
    return db_check(db, error) &&
           fail(error, ERROR_NOT_FOUND, "no program is named '%s'%s", name, hint);
}

GPtrArray *program_names(struct db *db, GStringChunk *strings)
{
    GPtrArray *names = g_ptr_array_new();
    for (sqlite3_stmt *rows = db_query(db, "SELECT name FROM program ORDER BY name", "");
         db_step(db, rows);)
        g_ptr_array_add(names, (char *)db_column_text(rows, 0, strings));
    return names;
}

GArray *program_module_set(struct db *db, gint64 program)
{
    return db_numbers(db, "SELECT module FROM program_module WHERE program = ? ORDER BY module",
                      "l", program);
}

gint64 program_create(struct db *writer, const char *name)
{
    db_run(writer, "INSERT OR IGNORE INTO program (name) VALUES (?)", "t", name);
    return program_find(writer, name);
}

void program_append(struct db *writer, gint64 program, const char *path)
{
    db_run(writer,
           "INSERT OR IGNORE INTO program_module SELECT ?1, id, "
           "(SELECT ifnull(max(position), 0) + 1 FROM program_module WHERE program = ?1) "
           "FROM module WHERE path = ?2",
           "lt", program, path);
}

void program_empty(struct db *writer, gint64 program)
{
    db_run(writer, "DELETE FROM program_module WHERE program = ?", "l", program);
}

void program_remove(struct db *writer, gint64 program)
{
    db_run(writer, "DELETE FROM program WHERE id = ?", "l", program);
}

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
