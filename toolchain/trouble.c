#include "toolchain/trouble.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/each.h"
#include "common/endpoint.h"
#include "common/io.h"
#include "common/path.h"

#define SUFFIX ".entry"

static GPtrArray *trouble_folders(const char *index)
{
    GPtrArray *folders = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(folders, g_build_filename(index, "trouble", NULL));
    g_autofree char *socket = endpoint_path(index, NULL);
    if (socket)
        g_ptr_array_add(folders, g_strconcat(socket, ".trouble", NULL));
    return folders;
}

/* After `sudo make install`, the index's owner must still be able to end and add entries. */
static bool write_entry(const char *index, const char *folder, const char *file,
                        const GString *entry)
{
    struct stat owner;
    if (stat(index, &owner) != 0 || g_mkdir_with_parents(folder, 0777) != 0 ||
        !io_replace_file(file, entry->str, entry->len, NULL))
        return false;
    return geteuid() != 0 || !path_is_within(folder, index) ||
           (lchown(folder, owner.st_uid, owner.st_gid) == 0 &&
            lchown(file, owner.st_uid, owner.st_gid) == 0);
}

void trouble_record(const char *index, const char *output, const char *path, const char *message)
{
    g_autofree char *key = g_strconcat(output, "\n", path, NULL);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA1, key, -1);
    g_autoptr(GString) entry = g_string_new(path);
    g_string_append_printf(entry, "%c%s%c%s", '\0', message ? message : "", '\0', output);
    g_autoptr(GPtrArray) folders = trouble_folders(index);
    bool is_settled = !message;
    EACH_POINTER(const char, folder, folders) {
        g_autofree char *file = g_strconcat(folder, "/", digest, SUFFIX, NULL);
        if (is_settled)
            unlink(file);
        else
            is_settled = write_entry(index, folder, file, entry);
    }
}

static void read_entry(const char *file, GArray *troubles)
{
    g_autofree char *path = NULL;
    gsize size;
    if (!g_str_has_suffix(file, SUFFIX) || !g_file_get_contents(file, &path, &size, NULL) ||
        strlen(path) >= size)
        return;
    const char *message = path + strlen(path) + 1, *output = message + strlen(message) + 1;
    struct trouble trouble = {g_strdup(path), g_strdup(message),
                              output < path + size ? g_strdup(output) : NULL, g_strdup(file)};
    g_array_append_val(troubles, trouble);
}

static void trouble_clear(gpointer element)
{
    struct trouble *trouble = element;
    g_free(trouble->path);
    g_free(trouble->message);
    g_free(trouble->output);
    g_free(trouble->entry);
}

GArray *trouble_list(const char *index)
{
    GArray *troubles = ARRAY_OF(struct trouble);
    g_array_set_clear_func(troubles, trouble_clear);
    g_autoptr(GPtrArray) folders = trouble_folders(index);
    EACH_POINTER(const char, folder, folders) {
        g_autoptr(GPtrArray) files = paths_in(folder);
        EACH_POINTER(const char, file, files)
            read_entry(file, troubles);
    }
    return troubles;
}

void trouble_end(const struct trouble *trouble)
{
    unlink(trouble->entry);
}

bool trouble_is_within(const struct trouble *trouble, const char *path)
{
    return path_is_within(trouble->path, path) ||
           (trouble->output && path_is_within(trouble->output, path));
}
