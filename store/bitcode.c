#include "store/bitcode.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "common/each.h"
#include "common/error.h"
#include "common/io.h"
#include "facts/id.h"
#include "store/folder.h"

#define FOLDER "bitcode"
#define LOST_SUFFIX ".lost"

enum { NAME_DIGITS = 32 };

char *bitcode_content_name(GBytes *bytes)
{
    XXH128_hash_t hash = XXH3_128bits(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    return g_strdup_printf(ID_FORMAT ID_FORMAT, hash.high64, hash.low64);
}

bool bitcode_came_from(const char *content, const char *input_name)
{
    return g_str_has_prefix(content, input_name) && !g_str_has_suffix(content, LOST_SUFFIX);
}

bool bitcode_matches(const char *content, GBytes *bytes)
{
    g_autofree char *name = bytes ? bitcode_content_name(bytes) : NULL;
    size_t digits = strcspn(content, ".");
    return name && digits >= NAME_DIGITS &&
           strncmp(content + digits - NAME_DIGITS, name, NAME_DIGITS) == 0;
}

char *bitcode_path(const char *index, const char *content)
{
    return g_build_filename(index, FOLDER, content, NULL);
}

bool bitcode_keep(const char *index, const char *content, GBytes *bytes, GError **error)
{
    g_autofree char *folder = bitcode_path(index, NULL);
    g_autofree char *path = bitcode_path(index, content);
    if (!folder_check_writable(index, error))
        return false;
    if (mkdir(folder, 0777) != 0 && errno != EEXIST)
        return fail_errno(error, ERROR_STORAGE, "cannot create %s", folder);
    /* A new file is not synced: a power cut may cost a copy, never the index. */
    return io_replace_file(path, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error);
}

/* A copy or its temporary file. The index may be a folder in which the user keeps bitcode too. */
static bool is_ours(const char *name)
{
    size_t digits = strspn(name, "0123456789abcdef");
    bool is_content = digits == NAME_DIGITS || digits == 2 * NAME_DIGITS;
    return !strchr(name, '/') &&
           (g_str_has_prefix(name, IO_PASSING_PREFIX) ||
            (is_content && (!name[digits] || strlen(name + digits) == strlen(".XXXXXX"))));
}

static GPtrArray *list_kept(const char *index)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *folder = bitcode_path(index, NULL);
    g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
    for (const char *name; files && (name = g_dir_read_name(files));)
        if (is_ours(name))
            g_ptr_array_add(names, g_strdup(name));
    return names;
}

bool bitcode_any_kept(const char *index)
{
    g_autoptr(GPtrArray) names = list_kept(index);
    return names->len;
}

void bitcode_delete_if_unused(struct db *db, const char *index, const char *content)
{
    if (!content || !is_ours(content) ||
        (db &&
         (db_number(db, "SELECT 1 FROM module WHERE content = ?", "t", content) || db->error)))
        return;
    g_autofree char *path = bitcode_path(index, content);
    unlink(path);
}

void bitcode_delete_unused(struct db *db, const char *index)
{
    g_autoptr(GPtrArray) names = list_kept(index);
    EACH_POINTER(const char, name, names)
        bitcode_delete_if_unused(db, index, name);
}

static bool is_lost(const char *index, const char *content, gint64 size)
{
    g_autofree char *path = bitcode_path(index, content);
    struct stat status;
    return stat(path, &status) == 0 ? status.st_size != size : errno == ENOENT;
}

void bitcode_mark_lost(struct db *writer, const char *index)
{
    g_autoptr(GArray) lost = ARRAY_OF(gint64);
    sqlite3_stmt *rows = db_query(
        writer,
        "SELECT id, content, bitcode_size FROM module WHERE content NOT LIKE '%" LOST_SUFFIX "'",
        "");
    while (db_step(writer, rows)) {
        gint64 id = sqlite3_column_int64(rows, 0);
        if (is_lost(index, (const char *)sqlite3_column_text(rows, 1),
                    sqlite3_column_int64(rows, 2)))
            g_array_append_val(lost, id);
    }
    EACH(const gint64, id, lost)
        db_run(writer,
               "UPDATE module SET stamp = 0, content = content || '" LOST_SUFFIX "' WHERE id = ?",
               "l", *id);
}
