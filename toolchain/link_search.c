#include "toolchain/link_search.h"

#include <glob.h>

#include "common/each.h"
#include "common/io.h"
#include "common/path.h"
#include "toolchain/object.h"

/* Those that GNU ld has of its own. */
#define LINKER_FOLDERS                                                                          \
    "{/usr/local/lib/*-linux-*,/usr/lib/*-linux-*,/usr/local/lib64,/usr/lib64,/usr/local/lib,/" \
    "lib,/usr/lib}"

struct link_search {
    const struct link_line *line;
    guint32 target;
    GPtrArray *folders;
    guint first_system, end_system;
};

void link_search_add(struct link_search *search, const char *folder)
{
    g_ptr_array_add(search->folders, link_line_path(search->line, folder));
}

struct link_search *link_search_new(const struct link_line *line, guint32 target)
{
    struct link_search *search = g_new(struct link_search, 1);
    *search = (struct link_search){line, target, .folders = g_ptr_array_new_with_free_func(g_free)};
    EACH_POINTER(const char, folder, line->folders)
        link_search_add(search, folder);
    search->first_system = search->folders->len;
    EACH_POINTER(const char, folder, line->driver_folders)
        link_search_add(search, folder);
    g_autofree char *root = link_line_path(line, "=/");
    g_autofree char *pattern = g_strconcat(root, LINKER_FOLDERS, NULL);
    glob_t own = {0};
    glob(pattern, GLOB_BRACE | GLOB_NOESCAPE, NULL, &own);
    for (size_t i = 0; i < own.gl_pathc; i++)
        link_search_add(search, own.gl_pathv[i]);
    globfree(&own);
    search->end_system = search->folders->len;
    return search;
}

void link_search_free(struct link_search *search)
{
    g_ptr_array_unref(search->folders);
    g_free(search);
}

static bool suits_target(const struct link_search *search, const char *path)
{
    g_autoptr(build_object) file = object_at(path);
    g_autoptr(GPtrArray) members =
        file->format == FORMAT_ARCHIVE ? object_members(file, NULL) : NULL;
    IO_AUTOCLOSE int fd;
    guint32 target =
        elf_target(object_open(members && members->len ? members->pdata[0] : file, &fd));
    return file->file && (!target || !search->target || target == search->target);
}

static char *find_in_folders(const struct link_search *search, const char *const *names)
{
    EACH_POINTER(const char, folder, search->folders) {
        for (const char *const *name = names; *name; name++) {
            g_autofree char *path = g_build_filename(folder, *name, NULL);
            if (suits_target(search, path))
                return g_steal_pointer(&path);
        }
    }
    return NULL;
}

char *link_search_library(const struct link_search *search, const char *name, bool only_static)
{
    if (*name == ':')
        return find_in_folders(search, (const char *[]){name + 1, NULL});
    g_autofree char *shared = g_strdup_printf("lib%s.so", name);
    g_autofree char *archive = g_strdup_printf("lib%s.a", name);
    const char *names[] = {shared, archive, NULL};
    return find_in_folders(search, names + (only_static || search->line->partial));
}

char *link_search_file(const struct link_search *search, const char *name, const char *script)
{
    const struct link_line *line = search->line;
    g_autofree char *root = link_line_path(line, "=/");
    if (*name == '=' || *name == '$')
        return link_line_path(line, name);
    if (g_path_is_absolute(name)) /* a script in the sysroot speaks of the sysroot */
        return g_build_filename(script && path_is_within(script, root) ? root : "/", name, NULL);
    g_autofree char *beside = script ? g_path_get_dirname(script) : NULL;
    const char *folders[] = {beside, line->directory};
    for (size_t i = !beside; i < G_N_ELEMENTS(folders); i++) {
        g_autofree char *path = g_build_filename(folders[i], name, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return g_steal_pointer(&path);
    }
    return find_in_folders(search, (const char *[]){name, NULL});
}

bool link_search_is_system(const struct link_search *search, const char *path)
{
    for (guint i = search->first_system; i < search->end_system; i++)
        if (path_is_within(path, search->folders->pdata[i]) &&
            !path_is_within(search->line->directory, search->folders->pdata[i]))
            return true;
    return false;
}
