#include "store/schema.h"

#include "common/embed.h"
#include "common/error.h"

EMBED_TEXT(schema_sql, "schema.sql");

bool schema_prepare(struct db *db, GError **error)
{
    gint64 version = db_number(db, "PRAGMA user_version", "");
    if (version > SCHEMA_VERSION)
        return fail(error, ERROR_STORAGE,
                    "%s was written by a newer typelink (format %" G_GINT64_FORMAT
                    "; this release reads up to %d). Upgrade typelink, or use another index",
                    db->path, version, SCHEMA_VERSION);
    if (version <= 0 && db_number(db, "SELECT count(*) FROM sqlite_schema", "") > 0)
        db_fail_damaged(db, "it is not a typelink index");
    if (version <= 0) {
        g_autofree char *finish =
            g_strdup_printf("PRAGMA user_version = %d; COMMIT", SCHEMA_VERSION);
        db_script(db, "PRAGMA journal_mode = WAL; BEGIN");
        db_script(db, schema_sql);
        db_script(db, finish);
    }
    return db_check(db, error);
}
