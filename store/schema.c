#include "store/schema.h"

#include "common/embed.h"
#include "common/error.h"

EMBED_TEXT(schema_sql, "schema.sql");

bool schema_exists(struct db *db)
{
    gint64 version = db_number(db, "PRAGMA user_version", "");
    if (version > SCHEMA_VERSION)
        fail(&db->error, ERROR_STORAGE,
             "%s was written by a newer typelink (format %" G_GINT64_FORMAT
             "; this release reads up to %d). Upgrade typelink, or use another index",
             db->path, version, SCHEMA_VERSION);
    if (version <= 0 && db_number(db, "SELECT count(*) FROM sqlite_schema", "") > 0)
        db_fail_damaged(db, "it is not a typelink index");
    return version > 0;
}

void schema_create(struct db *writer)
{
    g_autofree char *finish = g_strdup_printf("PRAGMA user_version = %d; COMMIT", SCHEMA_VERSION);
    db_script(writer, "PRAGMA journal_mode = WAL; BEGIN");
    db_script(writer, schema_sql);
    db_script(writer, finish);
}
