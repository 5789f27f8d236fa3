#include "store/machine.h"

#include "common/compress.h"
#include "model/base/id.h"
#include "model/module.h"
#include "store/product.h"
#include "store/program.h"

void machine_forget(struct db *writer, const char *path)
{
    db_run(writer, "DELETE FROM machine WHERE path = ?", "t", path);
}

void machine_save(struct db *writer, const struct machine_row *row, GBytes *facts)
{
    db_run(writer, "DELETE FROM machine WHERE path = ? OR module = ? OR program = ?", "tll",
           row->path, row->module, row->program);
    db_run(writer,
           "INSERT INTO machine (path, origin, module, program, source, basis, bytes) SELECT ?1, "
           "?2, nullif(?3, 0), nullif(?4, 0), ?5, (SELECT content FROM module WHERE id = ?3), ?6 "
           "WHERE (NOT ?3 OR EXISTS (SELECT 1 FROM module WHERE id = ?3)) AND (NOT ?4 "
           "OR EXISTS (SELECT 1 FROM program_output WHERE program = ?4))",
           "tilltb", row->path, row->origin, row->module, row->program, row->source, facts);
}

gint64 machine_forget_assembled(struct db *writer, const char *path)
{
    db_run(writer,
           "DELETE FROM machine WHERE origin = ?2 AND (?1 IN (path, source) OR ?1 || '/' IN "
           "(substr(path, 1, length(?1) + 1), substr(source, 1, length(?1) + 1)))",
           "ti", path, ORIGIN_ASSEMBLER);
    return db_number(writer, "SELECT changes()", "");
}

/* Where a build calls the linker itself, nothing tells which program has an assembled object. */
static bool is_assembled_for(struct db *db, const char *path, const GArray *programs)
{
    g_autoptr(GArray) takers = db_numbers(
        db, "SELECT DISTINCT program FROM program_missing WHERE path = ? ORDER BY 1", "t", path);
    EACH(const gint64, program, programs)
        if (id_set_has(takers, *program) ||
            (!takers->len &&
             !db_number(db, "SELECT 1 FROM program_output WHERE program = ?", "l", *program)))
            return true;
    return false;
}

GArray *machine_rows(struct db *db, gint64 program, GStringChunk *strings)
{
    GArray *found = ARRAY_OF(struct machine_row);
    sqlite3_stmt *rows = db_query(
        db,
        "SELECT machine.id, module, program, machine.path, machine.source, origin FROM machine "
        "LEFT "
        "JOIN module ON module.id = module WHERE module IS NULL OR basis = content ORDER BY 4",
        "");
    while (db_step(db, rows)) {
        struct machine_row row = {
            sqlite3_column_int64(rows, 0),    sqlite3_column_int64(rows, 1),
            sqlite3_column_int64(rows, 2),    db_column_text(rows, 3, strings),
            db_column_text(rows, 4, strings), sqlite3_column_int(rows, 5)};
        g_array_append_val(found, row);
    }
    if (!program || !found->len)
        return found;
    g_autoptr(GArray) modules = program_module_set(db, program),
                      programs = program_reach(db, program);
    id_set_normalize(programs);
    guint kept = 0;
    EACH(const struct machine_row, row, found)
        if (row->module    ? id_set_has(modules, row->module)
            : row->program ? id_set_has(programs, row->program)
                           : is_assembled_for(db, row->path, programs))
            g_array_index(found, struct machine_row, kept++) = *row;
    return g_array_set_size(found, kept);
}

GBytes *machine_facts(struct db *db, gint64 id, struct pack *pack)
{
    g_autoptr(GBytes) stored = db_bytes(db, "SELECT bytes FROM machine WHERE id = ?", "l", id);
    g_autoptr(GBytes) bytes = bytes_expand(stored);
    if (machine_open(pack, bytes))
        return g_steal_pointer(&bytes);
    db_fail_damaged(db, "the facts of a file's machine code make no sense");
    return NULL;
}

bool machine_link_is_current(struct db *db, const struct machine_row *row)
{
    return row->origin != ORIGIN_LINKER || link_is_current(db, row->program);
}

/* The units of one file are the members of a container whose path theirs start with. */
GArray *machine_unread_natives(struct db *db, GStringChunk *strings)
{
    GArray *found = ARRAY_OF(struct machine_row);
    sqlite3_stmt *rows = db_query(
        db,
        "WITH unit AS (SELECT id, content, position, module.path, (SELECT container FROM "
        "container_member AS member WHERE member.path = module.path AND container NOT GLOB '*.a' "
        "AND substr(module.path, 1, length(container) + 1) = container || '(') AS file FROM module "
        "WHERE precision = ?), first AS (SELECT id, content, ifnull(file, path) AS path, "
        "min(position) FROM unit GROUP BY 3) SELECT id, path, (SELECT program FROM program_output "
        "WHERE path = first.path) FROM first WHERE NOT EXISTS (SELECT 1 FROM machine WHERE module "
        "= first.id AND basis = content)",
        "i", PRECISION_NATIVE);
    while (db_step(db, rows)) {
        struct machine_row row = {.module = sqlite3_column_int64(rows, 0),
                                  .program = sqlite3_column_int64(rows, 2),
                                  .path = db_column_text(rows, 1, strings),
                                  .origin = ORIGIN_NATIVE};
        g_array_append_val(found, row);
    }
    return found;
}
