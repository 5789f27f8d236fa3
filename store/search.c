#include "store/search.h"

#include <string.h>

#include "model/types.h"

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

GArray *type_ids_with_field(struct db *db, const char *name, int most)
{
    return db_numbers(db, "SELECT type FROM member WHERE name = ? AND kind = ? LIMIT ?", "tii",
                      name, MEMBER_FIELD, most);
}
