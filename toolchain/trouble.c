#include "toolchain/trouble.h"

#include <string.h>
#include <unistd.h>

#include "common/each.h"
#include "common/io.h"
#include "common/path.h"

#define FOLDER "trouble"
#define SUFFIX ".entry"

void trouble_record(const char *index, const char *output, const char *path, const GError *error)
{
    g_autofree char *key = g_strconcat(output, "\n", path, NULL);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA1, key, -1);
    g_autofree char *folder = g_build_filename(index, FOLDER, NULL);
    g_autofree char *file = g_strconcat(folder, "/", digest, SUFFIX, NULL);
    if (!error) {
        unlink(file);
        return;
    }
    g_autoptr(GString) entry = g_string_new(path);
    g_string_append(g_string_append_c(entry, '\0'), error->message);
    g_mkdir_with_parents(folder, 0777);
    io_replace_file(file, entry->str, entry->len, NULL);
}

typedef void (*entry_visitor)(const char *file, const char *path, const char *message, void *data);

static void visit_entries(const char *index, entry_visitor visit, void *data)
{
    g_autofree char *folder = g_build_filename(index, FOLDER, NULL);
    g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
    for (const char *name; files && (name = g_dir_read_name(files));) {
        g_autofree char *file = g_build_filename(folder, name, NULL), *entry = NULL;
        gsize size;
        if (g_str_has_suffix(name, SUFFIX) && g_file_get_contents(file, &entry, &size, NULL) &&
            strlen(entry) < size)
            visit(file, entry, entry + strlen(entry) + 1, data);
    }
}

static void collect(G_GNUC_UNUSED const char *file, const char *path, const char *message,
                    void *troubles)
{
    if (path_is_gone(path))
        return;
    struct trouble trouble = {g_utf8_make_valid(path, -1), g_utf8_make_valid(message, -1)};
    g_array_append_val(troubles, trouble);
}

static void trouble_clear(gpointer element)
{
    struct trouble *trouble = element;
    g_free(trouble->path);
    g_free(trouble->message);
}

static int compare_troubles(gconstpointer left, gconstpointer right)
{
    const struct trouble *a = left, *b = right;
    int order = strcmp(a->path, b->path);
    return order ? order : strcmp(a->message, b->message);
}

GArray *trouble_list(const char *index)
{
    GArray *troubles = ARRAY_OF(struct trouble);
    g_array_set_clear_func(troubles, trouble_clear);
    visit_entries(index, collect, troubles);
    g_array_sort(troubles, compare_troubles);
    return troubles;
}

struct forgetting {
    const char *path;
    guint count;
};

static void forget(const char *file, const char *path, G_GNUC_UNUSED const char *message,
                   void *data)
{
    struct forgetting *forgetting = data;
    forgetting->count += path_is_within(path, forgetting->path) && unlink(file) == 0;
}

guint trouble_forget(const char *index, const char *path)
{
    struct forgetting forgetting = {path, 0};
    visit_entries(index, forget, &forgetting);
    return forgetting.count;
}
