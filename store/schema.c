#include "store/schema.h"

#include "common/embed.h"
#include "common/error.h"

EMBED_TEXT(schema_sql, "schema.sql");

int schema_version(struct db *db)
{
    gint64 version = db_number(db, "PRAGMA user_version", "");
    if (version > SCHEMA_VERSION)
        fail(&db->error, ERROR_STORAGE,
             "%s was written by a newer typelink (format %" G_GINT64_FORMAT
             "; this release reads up to %d). Upgrade typelink, or use another index",
             db->path, version, SCHEMA_VERSION);
    if (version <= 0 && db_number(db, "SELECT count(*) FROM sqlite_schema", "") > 0)
        db_fail_damaged(db, "it is not a typelink index");
    return CLAMP(version, 0, SCHEMA_VERSION);
}

void schema_create(struct db *writer)
{
    g_autofree char *finish = g_strdup_printf("PRAGMA user_version = %d; COMMIT", SCHEMA_VERSION);
    db_script(writer, "PRAGMA journal_mode = WAL; BEGIN");
    db_script(writer, schema_sql);
    db_script(writer, finish);
}

#define CARRIED(table, columns, values, order)            \
    {"SELECT " columns " FROM " table " ORDER BY " order, \
     "INSERT INTO " table " (" columns ") VALUES (" values ")"}

void schema_carry_over(struct db *old, struct db *writer)
{
    static const struct {
        const char *select, *insert;
    } tables[] = {
        CARRIED("module",
                "id, path, position, stamp, content, bitcode_size, source, producer, triple, "
                "data_layout, language, debug_info, precision",
                "?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?", "id"),
        CARRIED("program", "id, name", "?, ?", "id"),
        CARRIED("program_module", "program, module, position", "?, ?, ?", "program"),
        CARRIED("program_output", "program, path", "?, ?", "program"),
        CARRIED("program_missing", "program, position, path", "?, ?, ?", "program"),
        CARRIED("recipe", "module, source, directory, arguments, dependencies", "?, ?, ?, ?, ?",
                "module"),
        CARRIED("object", "path, digest, module", "?, ?, ?", "rowid"),
        CARRIED("container_member", "container, path", "?, ?", "container"),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        for (sqlite3_stmt *rows = db_query(old, tables[i].select, ""); db_step(old, rows);) {
            sqlite3_stmt *insert = db_query(writer, tables[i].insert, "");
            for (int column = 0; insert && column < sqlite3_column_count(rows); column++)
                sqlite3_bind_value(insert, column + 1, sqlite3_column_value(rows, column));
            db_step(writer, insert);
        }
    }
    /* What format 1 did not record, as far as the outputs' names tell. */
    db_script(writer,
              "UPDATE program SET alias = name FROM program_output WHERE program = id AND "
              "substr(path, -length(name) - 1) = '/' || name;"
              "INSERT INTO program_option SELECT program, 'shared', 1, '' FROM program_output "
              "WHERE path GLOB '*.so' OR path GLOB '*.so.[0-9]*'");
}
