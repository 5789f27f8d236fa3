#include "store/type.h"

#include <string.h>

#include "model/types.h"

bool type_read(struct db *db, hash_id id, GStringChunk *strings, struct type_row *row)
{
    *row = (struct type_row){0};
    sqlite3_stmt *rows = db_query(
        db,
        "SELECT key, nameless, ir_name, name, kind, flags, align, bit_size FROM type WHERE id = ?",
        "l", id);
    while (db_step(db, rows))
        *row = (struct type_row){
            .id = id,
            .key = sqlite3_column_int64(rows, 0),
            .nameless = sqlite3_column_int64(rows, 1),
            .ir_name = sqlite3_column_int64(rows, 2),
            .name = db_column_text(rows, 3, strings),
            .kind = sqlite3_column_int(rows, 4),
            .flags = sqlite3_column_int(rows, 5),
            .align = sqlite3_column_int(rows, 6),
            .bit_size = bits_or_unknown(sqlite3_column_int64(rows, 7)),
        };
    return row->id != 0;
}

const char *file_path_read(struct db *db, hash_id id, GStringChunk *strings)
{
    const char *path = NULL;
    for (sqlite3_stmt *rows = db_query(db, "SELECT path FROM file WHERE id = ?", "l", id);
         db_step(db, rows);)
        path = db_column_text(rows, 0, strings);
    return path;
}

GBytes *nodes_of_type(struct db *db, hash_id type)
{
    return db_bytes(db, "SELECT bytes FROM type_nodes WHERE type = ?", "l", type);
}

unsigned ir_type_align(struct db *db, hash_id id)
{
    return db_number(db, "SELECT align FROM ir_type WHERE id = ?", "l", id);
}

GArray *members_of_type(struct db *db, hash_id type, GStringChunk *strings)
{
    GArray *members = ARRAY_OF(struct member_row);
    sqlite3_stmt *rows =
        db_query(db,
                 "SELECT kind, flags, align, name, node, value, "
                 "target, bit_offset, bit_size FROM member WHERE type = ? ORDER BY position",
                 "l", type);
    while (db_step(db, rows)) {
        struct member_row member = {
            .kind = sqlite3_column_int(rows, 0),
            .flags = sqlite3_column_int(rows, 1),
            .align = sqlite3_column_int(rows, 2),
            .name = db_column_text(rows, 3, strings),
            .node = sqlite3_column_int(rows, 4),
            .value = db_column_text(rows, 5, strings),
            .target = sqlite3_column_int64(rows, 6),
            .bit_offset = bits_or_unknown(sqlite3_column_int64(rows, 7)),
            .bit_size = bits_or_unknown(sqlite3_column_int64(rows, 8)),
        };
        g_array_append_val(members, member);
    }
    return members;
}

GArray *definitions_of_type(struct db *db, hash_id type)
{
    GArray *definitions = ARRAY_OF(struct definition_row);
    sqlite3_stmt *rows =
        db_query(db, "SELECT id, file, line FROM definition WHERE type = ?", "l", type);
    while (db_step(db, rows)) {
        struct definition_row definition = {sqlite3_column_int64(rows, 0),
                                            sqlite3_column_int64(rows, 1),
                                            sqlite3_column_int(rows, 2)};
        g_array_append_val(definitions, definition);
    }
    return definitions;
}

#define SELECT_TYPEDEF "SELECT id, target, name FROM typedef "

static GArray *read_typedefs(struct db *db, sqlite3_stmt *rows, GStringChunk *strings)
{
    GArray *typedefs = ARRAY_OF(struct typedef_row);
    while (db_step(db, rows)) {
        struct typedef_row alias = {sqlite3_column_int64(rows, 0), sqlite3_column_int64(rows, 1),
                                    db_column_text(rows, 2, strings)};
        g_array_append_val(typedefs, alias);
    }
    return typedefs;
}

GArray *typedefs_of_target(struct db *db, hash_id target, GStringChunk *strings)
{
    return read_typedefs(db, db_query(db, SELECT_TYPEDEF "WHERE target = ?", "l", target), strings);
}

GArray *typedefs_by_last_name(struct db *db, const char *last_name, GStringChunk *strings)
{
    return read_typedefs(db, db_query(db, SELECT_TYPEDEF "WHERE last_name = ?", "t", last_name),
                         strings);
}

GArray *typedefs_all(struct db *db, GStringChunk *strings)
{
    return read_typedefs(db, db_query(db, SELECT_TYPEDEF, ""), strings);
}

GArray *ir_types_all(struct db *db, GStringChunk *strings)
{
    GArray *types = ARRAY_OF(struct ir_type_row);
    sqlite3_stmt *rows = db_query(
        db, "SELECT id, name, body, size FROM ir_type ORDER BY name NULLS LAST, body, id", "");
    while (db_step(db, rows)) {
        struct ir_type_row type = {sqlite3_column_int64(rows, 0), db_column_text(rows, 1, strings),
                                   db_column_text(rows, 2, strings), sqlite3_column_int64(rows, 3)};
        g_array_append_val(types, type);
    }
    return types;
}

#define SELECT_SIGHTING "SELECT id, ir_type, source, spelling FROM sighting "

static GArray *read_sightings(struct db *db, sqlite3_stmt *rows, GStringChunk *strings)
{
    GArray *sightings = ARRAY_OF(struct sighting_row);
    while (db_step(db, rows)) {
        struct sighting_row sighting = {
            sqlite3_column_int64(rows, 0), sqlite3_column_int64(rows, 1),
            sqlite3_column_int64(rows, 2), db_column_text(rows, 3, strings)};
        g_array_append_val(sightings, sighting);
    }
    return sightings;
}

GArray *sightings_of_ir_type(struct db *db, hash_id ir_type, GStringChunk *strings)
{
    return read_sightings(db, db_query(db, SELECT_SIGHTING "WHERE ir_type = ?", "l", ir_type),
                          strings);
}

GArray *sightings_of_source(struct db *db, hash_id source, GStringChunk *strings)
{
    return read_sightings(
        db, db_query(db, SELECT_SIGHTING "WHERE source = ? AND source != 0", "l", source), strings);
}

GArray *type_ids_all(struct db *db)
{
    return db_numbers(db, "SELECT id FROM type", "");
}

GArray *type_ids_by_key(struct db *db, hash_id key)
{
    return db_numbers(db, "SELECT id FROM type WHERE key = ?", "l", key);
}

GArray *type_ids_by_nameless(struct db *db, hash_id nameless)
{
    return db_numbers(db, "SELECT id FROM type WHERE nameless = ? AND nameless != 0", "l",
                      nameless);
}

GArray *type_ids_by_ir_name(struct db *db, hash_id ir_name)
{
    return db_numbers(db, "SELECT id FROM type WHERE ir_name = ?", "l", ir_name);
}

GArray *type_ids_by_last_name(struct db *db, const char *last_name)
{
    return db_numbers(db, "SELECT id FROM type WHERE last_name = ?", "t", last_name);
}

GArray *type_ids_between(struct db *db, hash_id first, hash_id last)
{
    return db_numbers(db, "SELECT id FROM type WHERE id BETWEEN ? AND ?", "ll", first, last);
}

GArray *type_ids_defined_on_line(struct db *db, unsigned line)
{
    return db_numbers(db, "SELECT DISTINCT type FROM definition WHERE line = ?", "i", line);
}

GArray *type_ids_referring_to(struct db *db, hash_id key, bool pointers)
{
    return db_numbers(
        db, "SELECT DISTINCT type FROM member WHERE target = ? AND target != 0 AND flags & ? = 0",
        "li", key, pointers ? 0 : MEMBER_POINTER);
}

static char *like_pattern(const char *part, bool scattered)
{
    GString *pattern = g_string_new("%");
    for (const char *at = part; *at; at = g_utf8_next_char(at)) {
        g_string_append(pattern, strchr("%_\\", *at) ? "\\" : "");
        g_string_append_unichar(pattern, g_utf8_get_char(at));
        g_string_append(pattern, scattered || !*g_utf8_next_char(at) ? "%" : "");
    }
    return g_string_free(pattern, false);
}

GArray *names_containing(struct db *db, const char *part, bool scattered, GStringChunk *strings)
{
    GArray *names = ARRAY_OF(struct name_row);
    g_autofree char *pattern = like_pattern(part, scattered);
    sqlite3_stmt *rows =
        db_query(db,
                 "SELECT name, id, 0 FROM type WHERE last_name LIKE ?1 ESCAPE '\\' UNION ALL "
                 "SELECT name, target, id FROM typedef WHERE last_name LIKE ?1 ESCAPE '\\'",
                 "t", pattern);
    while (db_step(db, rows)) {
        struct name_row name = {db_column_text(rows, 0, strings), sqlite3_column_int64(rows, 1),
                                sqlite3_column_int64(rows, 2)};
        g_array_append_val(names, name);
    }
    return names;
}

GArray *type_ids_with_member(struct db *db, const char *name, enum member_kind kind, int most)
{
    return db_numbers(db, "SELECT type FROM member WHERE name = ? AND kind = ? LIMIT ?", "tii",
                      name, kind, most);
}

unsigned definition_member_line(struct db *db, hash_id definition, guint position)
{
    return db_number(
        db, "SELECT json_extract(member_lines, '$[' || ? || ']') FROM definition WHERE id = ?",
        "il", position, definition);
}
