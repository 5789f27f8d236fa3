#include "daemon/link/cache.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "common/each.h"
#include "common/error.h"
#include "common/io.h"
#include "facts/id.h"
#include "store/bitcode.h"

#define FOLDER "link-cache"

enum { KEY_DIGITS = 32 };

char *cache_folder(const char *index, const char *program)
{
    return g_build_filename(index, FOLDER, program ? id_text(id_of_text(program)).digits : "all",
                            NULL);
}

static GPtrArray *paths_in(const char *folder)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
    for (const char *name; files && (name = g_dir_read_name(files));)
        g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
    return paths;
}

GPtrArray *cache_folders(const char *index)
{
    g_autofree char *root = g_build_filename(index, FOLDER, NULL);
    return paths_in(root);
}

/* A file that is still being written, or that a crash left, has a dot in its name. */
static bool has_key(const char *path, const char *key)
{
    const char *name = strrchr(path, '/') + 1;
    return g_str_has_prefix(name, key) && !strchr(name, '.');
}

/* New: the path that the file ought to have, or NULL. */
static char *proper_path(const char *folder, const char *key, const char *path, GError **error)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, error);
    if (!file)
        return NULL;
    g_autoptr(GBytes) bytes = g_mapped_file_get_bytes(file);
    g_autofree char *checksum = bitcode_content_name(bytes);
    return g_strdup_printf("%s/%s-%s", folder, key, checksum);
}

char *cache_find(const char *folder, const char *key)
{
    g_autoptr(GPtrArray) paths = paths_in(folder);
    EACH_POINTER(const char, path, paths)
        if (has_key(path, key))
            return g_strdup(path);
    return NULL;
}

char *cache_find_sound(const char *folder, const char *key)
{
    g_autofree char *path = cache_find(folder, key);
    if (!path)
        return NULL;
    g_autofree char *expected = proper_path(folder, key, path, NULL);
    if (g_strcmp0(expected, path) == 0)
        return g_steal_pointer(&path);
    unlink(path);
    return NULL;
}

/* Nothing is synced: the checksum tells what a power cut has spoilt. */
char *cache_store(const char *folder, const char *key, void (*fill)(void *owner, int fd),
                  void *owner, GError **error)
{
    g_autofree char *draft = g_strdup_printf("%s/%s-.XXXXXX", folder, key);
    g_mkdir_with_parents(folder, 0777);
    IO_AUTOCLOSE int fd = g_mkstemp_full(draft, O_RDWR | O_CLOEXEC, 0666);
    if (fd < 0) {
        fail_errno(error, ERROR_STORAGE, "cannot write in %s", folder);
        return NULL;
    }
    fill(owner, fd);
    g_autofree char *path = proper_path(folder, key, draft, error);
    if (path &&
        (rename(draft, path) == 0 || fail_errno(error, ERROR_STORAGE, "cannot write %s", path)))
        return g_steal_pointer(&path);
    return NULL;
}

/* The index may be a folder in which the user keeps other things. */
static bool is_ours(const char *path)
{
    const char *name = strrchr(path, '/') + 1;
    return strspn(name, "0123456789abcdef") == KEY_DIGITS && name[KEY_DIGITS] == '-';
}

static bool is_wanted(const char *path, const GPtrArray *keys, const GPtrArray *held)
{
    EACH_POINTER(const char, key, keys)
        if (has_key(path, key))
            return true;
    return g_ptr_array_find_with_equal_func((GPtrArray *)held, path, g_str_equal, NULL);
}

void cache_prune(const char *folder, const GPtrArray *keys, const GPtrArray *held)
{
    g_autoptr(GPtrArray) paths = paths_in(folder);
    EACH_POINTER(const char, path, paths)
        if (is_ours(path) && !is_wanted(path, keys, held))
            unlink(path);
    if (!keys->len)
        rmdir(folder);
}
