#include "store/product.h"

#include "common/each.h"

void product_save(struct db *writer, const char *path, struct product product)
{
    gint64 module = db_number(writer, "SELECT id FROM module WHERE path = ?", "t", path);
    if (module)
        db_run(writer, "REPLACE INTO product VALUES (?, ?, ?, ?)", "llll", module, product.modified,
               product.born, product.code);
}

gint64 product_time(struct db *db, gint64 module)
{
    return db_number(db, "SELECT modified FROM product WHERE module = ?", "l", module);
}

static hash_id hash_of_modules(struct db *db, gint64 program)
{
    hash_id hash = 0;
    sqlite3_stmt *rows = db_query(db,
                                  "SELECT content FROM program_module AS part JOIN module ON id = "
                                  "module WHERE program = ? ORDER BY part.position",
                                  "l", program);
    while (db_step(db, rows))
        hash = id_add_text(hash, (const char *)sqlite3_column_text(rows, 0));
    return hash;
}

void link_product_save(struct db *writer, gint64 program, struct link_product product)
{
    db_run(writer, "REPLACE INTO link_product VALUES (?, ?, ?, ?, ?, ?, ?)", "lllllll", program,
           product.file.modified, product.file.born, product.file.code, product.build_id,
           product.units, hash_of_modules(writer, program));
}

struct link_product link_product_load(struct db *db, gint64 program)
{
    struct link_product product = {0};
    sqlite3_stmt *rows = db_query(
        db, "SELECT modified, born, code, build_id, units FROM link_product WHERE program = ?", "l",
        program);
    while (db_step(db, rows))
        product =
            (struct link_product){{sqlite3_column_int64(rows, 0), sqlite3_column_int64(rows, 1),
                                   sqlite3_column_int64(rows, 2)},
                                  sqlite3_column_int64(rows, 3),
                                  sqlite3_column_int64(rows, 4)};
    return product;
}

bool link_is_current(struct db *db, gint64 program)
{
    return db_number(db, "SELECT modules = ? FROM link_product WHERE program = ?", "ll",
                     hash_of_modules(db, program), program);
}

GArray *tracked_modules(struct db *db, GStringChunk *strings)
{
    GArray *modules = ARRAY_OF(struct tracked_module);
    sqlite3_stmt *rows = db_query(
        db,
        "SELECT id, path, coalesce(recipe.source, module.source), CASE WHEN recipe.source IS NULL "
        "THEN ? "
        "WHEN EXISTS (SELECT 1 FROM object WHERE object.module = id) OR NOT EXISTS "
        "(SELECT 1 FROM container_member AS member WHERE member.path = module.path) THEN ? "
        "ELSE ? END, modified, born, code FROM module LEFT JOIN recipe ON recipe.module = id "
        "LEFT JOIN product ON product.module = id",
        "iii", ORIGIN_ADDED, ORIGIN_LAUNCHER, ORIGIN_DATABASE);
    while (db_step(db, rows)) {
        struct tracked_module module = {
            sqlite3_column_int64(rows, 0),
            db_column_text(rows, 1, strings),
            db_column_text(rows, 2, strings),
            sqlite3_column_int(rows, 3),
            {sqlite3_column_int64(rows, 4), sqlite3_column_int64(rows, 5),
             sqlite3_column_int64(rows, 6)},
        };
        g_array_append_val(modules, module);
    }
    return modules;
}

const char *home_load(struct db *db, GStringChunk *strings)
{
    const char *path = NULL;
    for (sqlite3_stmt *rows = db_query(db, "SELECT path FROM home", ""); db_step(db, rows);)
        path = db_column_text(rows, 0, strings);
    return path;
}

void home_save(struct db *writer, const char *index)
{
    if (!db_number(writer, "SELECT 1 FROM home WHERE path = ?", "t", index))
        db_run(writer, "REPLACE INTO home VALUES (1, ?)", "t", index);
}

#define MOVED(table, column)                                                \
    {"SELECT DISTINCT " column " FROM " table " WHERE " column " NOT NULL", \
     "UPDATE OR IGNORE " table " SET " column " = ? WHERE " column " = ?"}

void builds_move(struct db *writer, path_mover move, void *data)
{
    static const struct {
        const char *select, *update;
    } columns[] = {
        MOVED("object", "path"),           MOVED("container_member", "container"),
        MOVED("container_member", "path"), MOVED("container_gap", "container"),
        MOVED("container_gap", "path"),    MOVED("container_seal", "container"),
        MOVED("machine", "path"),          MOVED("machine", "source"),
        MOVED("program_output", "path"),   MOVED("program_missing", "path"),
        MOVED("program_option", "value"),  MOVED("pending", "path"),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++) {
        g_autoptr(GStringChunk) strings = g_string_chunk_new(1 << 12);
        g_autoptr(GPtrArray) texts = g_ptr_array_new();
        for (sqlite3_stmt *rows = db_query(writer, columns[i].select, ""); db_step(writer, rows);)
            g_ptr_array_add(texts, (char *)db_column_text(rows, 0, strings));
        EACH_POINTER(const char, text, texts) {
            g_autofree char *moved = move(text, data);
            db_run(writer, columns[i].update, "tt", moved, text);
        }
    }
}
