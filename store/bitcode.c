#include "store/bitcode.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "common/error.h"
#include "facts/id.h"

#define FOLDER "bitcode"

char *bitcode_content_name(GBytes *bytes)
{
    XXH128_hash_t hash = XXH3_128bits(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    return g_strdup_printf(ID_FORMAT ID_FORMAT, hash.high64, hash.low64);
}

char *bitcode_path(const char *index, const char *content)
{
    return g_build_filename(index, FOLDER, content, NULL);
}

bool bitcode_keep(const char *index, const char *content, GBytes *bytes, GError **error)
{
    g_autofree char *folder = bitcode_path(index, NULL);
    g_autofree char *path = bitcode_path(index, content);
    if (mkdir(folder, 0777) != 0 && errno != EEXIST)
        return fail_errno(error, ERROR_STORAGE, "cannot create %s", folder);
    /* Asking for no sync when the file is new: a power cut may cost a copy, never the index. */
    g_autoptr(GError) cause = NULL;
    return g_file_set_contents_full(
               path, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes),
               G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING, 0666, &cause) ||
           fail(error, ERROR_STORAGE, "cannot keep its bitcode: %s", cause->message);
}

void bitcode_delete_if_unused(struct db *db, const char *index, const char *content)
{
    if (db_number(db, "SELECT 1 FROM module WHERE content = ?", "t", content) || db->error)
        return;
    g_autofree char *path = bitcode_path(index, content);
    unlink(path);
}

void bitcode_delete_unused(struct db *db, const char *index)
{
    g_autofree char *folder = bitcode_path(index, NULL);
    g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
    for (const char *name; files && (name = g_dir_read_name(files));)
        bitcode_delete_if_unused(db, index, name);
}
