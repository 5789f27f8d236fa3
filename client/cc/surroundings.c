#include "client/cc/surroundings.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "client/session.h"
#include "common/each.h"
#include "common/path.h"
#include "common/pattern.h"

/* clang-format off */
static const char *const probe_paths[] = {
    "/dev/null", "/dev/std*", "/dev/fd/*", "/proc/*", "*/-",
    "*/conftest", "*/conftest.*", "*/conftest[0-9].*", "*/conftst*",
    "*/CMakeFiles/CMakeTmp/*", "*/CMakeFiles/CMakeScratch/*", "*/CMakeFiles/*/CompilerId*/*",
    "*/cmTC_?????", "*/cmTC_?????.dir/*",
    "*/meson-private/*",
    "*/.tmp_[0-9]*/tmp",
    NULL,
};
/* clang-format on */

static const char *const build_tools[] = {"make", "gmake", "ninja", "ninja-build", "samu", NULL};

/* What may stand between a build tool and the next, or the compiler. */
static const char *const go_betweens[] = {"sh", "?ash", "env", "cmake", "libtool", "ccache", NULL};

struct process {
    pid_t id, parent;
    char name[16];
};

/* Moves to the parent; false when there is none to see. */
static bool ascend(struct process *process)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/stat", process->parent), *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return false;
    /* "id (name) state parent ..." */
    char *open = strchr(text, '('), *close = strrchr(text, ')');
    if (!open || !close || strlen(close) < strlen(") S 1"))
        return false;
    *close = '\0';
    process->id = process->parent;
    process->parent = strtol(close + strlen(") S "), NULL, 10);
    g_strlcpy(process->name, open + 1, sizeof process->name);
    return true;
}

/* Autoconf's script starts itself again as "bash ./configure", and then has the shell's name. */
static bool interprets_configure(const struct process *process)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/cmdline", process->id), *words = NULL;
    gsize size = 0;
    g_file_get_contents(path, &words, &size, NULL);
    for (gsize at = size ? strlen(words) + 1 : 0; at < size; at += strlen(words + at) + 1)
        if (!word_matches(words + at, PATTERNS("-[evx]", "-vx")))
            return word_matches(words + at, PATTERNS("configure", "*/configure"));
    return false;
}

static bool is_run_by_configure(void)
{
    for (struct process process = {.parent = getppid()}; ascend(&process);) {
        if (!word_matches(process.name, go_betweens))
            return strcmp(process.name, "configure") == 0;
        if (interprets_configure(&process))
            return true;
    }
    return false;
}

static bool is_probe_path(const char *directory, const char *name)
{
    g_autofree char *path = g_canonicalize_filename(name, directory);
    return word_matches(path, probe_paths) ||
           (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR));
}

bool is_probe(const struct compiler_command *command, const char *directory)
{
    EACH(const struct compiler_source, source, command->sources)
        if (is_probe_path(directory, source->path))
            return true;
    return command->reads_stdin ||
           is_probe_path(directory, command->output ? command->output : "a.out") ||
           is_run_by_configure();
}

/* New: the folder of the outermost make or ninja that works at or above `directory`. */
static char *build_root(const char *directory)
{
    char *root = g_strdup(directory);
    for (struct process process = {.parent = getppid()}; ascend(&process);) {
        if (word_matches(process.name, go_betweens))
            continue;
        if (!word_matches(process.name, build_tools))
            break;
        g_autofree char *link = g_strdup_printf("/proc/%d/cwd", process.id);
        g_autofree char *folder = g_file_read_link(link, NULL);
        if (folder && path_is_within(root, folder)) {
            g_free(root);
            root = g_steal_pointer(&folder);
        }
    }
    return root;
}

/* A submodule's .git is a file that points into the modules of its parent. */
static bool is_top_of_work_tree(const char *folder)
{
    g_autofree char *git = g_build_filename(folder, ".git", NULL), *pointer = NULL;
    return g_file_get_contents(git, &pointer, NULL, NULL) ? !strstr(pointer, "/modules/")
                                                          : !path_is_gone(git);
}

char *index_for_build(const char *directory)
{
    g_autofree char *root = build_root(directory), *nearest = index_above(directory);
    g_autofree char *home = nearest ? g_path_get_dirname(nearest) : NULL, *folder = g_strdup(root);
    while (nearest && !path_is_within(home, folder)) {
        if (is_top_of_work_tree(folder))
            g_clear_pointer(&nearest, g_free);
        g_autofree char *inner = folder;
        folder = g_path_get_dirname(inner);
    }
    if (nearest)
        return path_resolve(NULL, nearest);
    return strcmp(root, "/") == 0 ? NULL : g_build_filename(root, INDEX_NAME, NULL);
}
