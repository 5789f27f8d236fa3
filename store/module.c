#include "store/module.h"

#include "store/posting.h"
#include "store/shared.h"

#define SELECT_MODULE                                                                        \
    "SELECT id, bitcode_size, stamp, path, content, source, producer, triple, data_layout, " \
    "language, debug_info, precision FROM module "

static struct module read_module(sqlite3_stmt *row, GStringChunk *strings)
{
    return (struct module){
        .id = sqlite3_column_int64(row, 0),
        .bitcode_size = sqlite3_column_int64(row, 1),
        .stamp = sqlite3_column_int64(row, 2),
        .path = db_column_text(row, 3, strings),
        .content = db_column_text(row, 4, strings),
        .source = db_column_text(row, 5, strings),
        .producer = db_column_text(row, 6, strings),
        .triple = db_column_text(row, 7, strings),
        .data_layout = db_column_text(row, 8, strings),
        .language = db_column_text(row, 9, strings),
        .debug_info = sqlite3_column_int(row, 10),
        .precision = sqlite3_column_int(row, 11),
    };
}

void module_list(struct db *db, gint64 program, GStringChunk *strings, GArray *modules)
{
    sqlite3_stmt *rows =
        program ? db_query(db,
                           SELECT_MODULE "JOIN program_module AS part ON part.module = id "
                                         "WHERE part.program = ? ORDER BY part.position",
                           "l", program)
                : db_query(db, SELECT_MODULE "ORDER BY position", "");
    while (db_step(db, rows)) {
        struct module module = read_module(rows, strings);
        g_array_append_val(modules, module);
    }
}

static bool read_one(struct db *db, sqlite3_stmt *rows, GStringChunk *strings,
                     struct module *module)
{
    *module = (struct module){0};
    while (db_step(db, rows))
        *module = read_module(rows, strings);
    return module->id != 0;
}

bool module_by_path(struct db *db, const char *path, GStringChunk *strings, struct module *module)
{
    return read_one(db, db_query(db, SELECT_MODULE "WHERE path = ?", "t", path), strings, module);
}

bool module_by_id(struct db *db, gint64 id, GStringChunk *strings, struct module *module)
{
    return read_one(db, db_query(db, SELECT_MODULE "WHERE id = ?", "l", id), strings, module);
}

static gint64 module_position(struct db *db, gint64 program, gint64 module)
{
    if (!program)
        return db_number(db, "SELECT position FROM module WHERE id = ?", "l", module);
    return db_number(db, "SELECT position FROM program_module WHERE program = ? AND module = ?",
                     "ll", program, module);
}

gint64 module_first(struct db *db, gint64 program, const GArray *modules, gint64 *position)
{
    /* Walks the link order and the set side by side, so that a type in most modules is as quick
     * as one in few. */
    gint64 first = 0, at = G_MININT64;
    *position = G_MAXINT64;
    EACH(const gint64, module, modules) {
        gint64 place = module_position(db, program, *module);
        if (place < *position) {
            *position = place;
            first = *module;
        }
        gint64 next =
            program
                ? db_number(db,
                            "SELECT module FROM program_module WHERE program = ? AND "
                            "position > ? ORDER BY position LIMIT 1",
                            "ll", program, at)
                : db_number(db,
                            "SELECT id FROM module WHERE position > ? ORDER BY position LIMIT 1",
                            "l", at);
        at = module_position(db, program, next);
        if (id_set_has(modules, next)) {
            *position = at;
            return next;
        }
    }
    return first;
}

gint64 module_count(struct db *db, gint64 program, enum precision precision)
{
    if (!program)
        return db_number(db, "SELECT count(*) FROM module WHERE precision = ?", "i", precision);
    return db_number(db,
                     "SELECT count(*) FROM program_module JOIN module ON module = id "
                     "WHERE program = ? AND precision = ?",
                     "li", program, precision);
}

GBytes *module_blob(struct db *db, gint64 module, enum module_blob which)
{
    static const char *const selects[] = {
        [BLOB_ITEMS] = "SELECT bytes FROM module_items WHERE module = ?",
        [BLOB_USAGE] = "SELECT bytes FROM module_usage WHERE module = ?",
        [BLOB_SYMBOLS] = "SELECT bytes FROM module_symbols WHERE module = ?",
    };
    GBytes *bytes = NULL;
    for (sqlite3_stmt *row = db_query(db, selects[which], "l", module); db_step(db, row);) {
        const void *data = sqlite3_column_blob(row, 0);
        bytes = g_bytes_new(data, sqlite3_column_bytes(row, 0));
    }
    if (!bytes)
        db_fail_damaged(db, "a module's facts are missing");
    return bytes ? bytes : g_bytes_new(NULL, 0);
}

/* Unindexes the module, and lists for the next sweep what it held and `kept_items` lacks. */
static void release(struct db *db, gint64 module, GBytes *kept_items)
{
    g_autoptr(GBytes) items = module_blob(db, module, BLOB_ITEMS);
    g_autoptr(GBytes) usage = module_blob(db, module, BLOB_USAGE);
    posting_remove(db, module, items, usage);
    gsize kept_size = 0;
    const hash_id *kept = kept_items ? g_bytes_get_data(kept_items, &kept_size) : NULL;
    size_t at = 0, kept_count = kept_size / sizeof(hash_id);
    EACH_RECORD(const hash_id, item, g_bytes_get_data(items, NULL),
                g_bytes_get_size(items) / sizeof(hash_id)) {
        while (at < kept_count && kept[at] < *item)
            at++;
        if (at == kept_count || kept[at] != *item)
            db_run(db, "INSERT OR IGNORE INTO released_item VALUES (?)", "l", *item);
    }
    db_run(db, "INSERT OR IGNORE INTO released_content SELECT content FROM module WHERE id = ?",
           "l", module);
}

#define FACT_COLUMNS                                                                  \
    "stamp, content, bitcode_size, source, producer, triple, data_layout, language, " \
    "debug_info, precision"
#define FACT_VALUES "?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12"

bool module_replace(struct db *writer, const char *path, gint64 position, hash_id stamp,
                    const struct module_facts *facts)
{
    gint64 old = db_number(writer, "SELECT id FROM module WHERE path = ?", "t", path);
    if (old)
        release(writer, old, facts->items);
    /* Two plain statements: an upsert opens a savepoint, at which FTS5 flushes a segment. */
    db_run(writer,
           old ? "UPDATE module SET (" FACT_COLUMNS ") = (" FACT_VALUES ") WHERE path = ?1"
               : "INSERT OR FAIL INTO module (path, position, " FACT_COLUMNS ") "
                 "VALUES (?1, ?2, " FACT_VALUES ")",
           "tlltltttttii", path, position, stamp, facts->content, facts->bitcode_size,
           facts->source, facts->producer, facts->triple, facts->data_layout, facts->language,
           facts->debug_info, facts->precision);
    gint64 id = old ? old : sqlite3_last_insert_rowid(writer->sqlite);
    shared_insert(writer, facts->shared);
    db_run(writer, "REPLACE INTO module_items VALUES (?, ?)", "lb", id, facts->items);
    db_run(writer, "REPLACE INTO module_usage VALUES (?, ?)", "lb", id, facts->usage);
    db_run(writer, "REPLACE INTO module_symbols VALUES (?, ?)", "lb", id, facts->symbols);
    posting_add(writer, id, facts->items, facts->usage);
    return old != 0;
}

void module_set_stamp(struct db *writer, const char *path, hash_id stamp)
{
    db_run(writer, "UPDATE module SET stamp = ? WHERE path = ?", "lt", stamp, path);
}

void module_rename(struct db *writer, const char *path, const char *new_path)
{
    db_run(writer, "UPDATE OR IGNORE module SET path = ? WHERE path = ?", "tt", new_path, path);
}

bool module_remove(struct db *writer, gint64 module)
{
    if (!db_number(writer, "SELECT 1 FROM module WHERE id = ?", "l", module))
        return false;
    release(writer, module, NULL);
    db_run(writer, "DELETE FROM module_items WHERE module = ?", "l", module);
    db_run(writer, "DELETE FROM module_usage WHERE module = ?", "l", module);
    db_run(writer, "DELETE FROM module_symbols WHERE module = ?", "l", module);
    db_run(writer, "DELETE FROM module WHERE id = ?", "l", module);
    return true;
}

struct symbol_table *module_symbols(struct db *db, const GArray *modules)
{
    g_autoptr(GPtrArray) packs = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    EACH(const struct module, module, modules) {
        GBytes *bytes = module_blob(db, module->id, BLOB_SYMBOLS);
        if (!pack_open(&(struct pack){0}, &symbols_shape, bytes))
            db_fail_damaged(db, "a module's symbols cannot be read");
        g_ptr_array_add(packs, bytes);
    }
    return symbol_table_new(packs);
}
