#include "toolchain/recipe.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "common/each.h"
#include "common/error.h"
#include "common/path.h"
#include "toolchain/clang.h"

/* The coarsest file times in use are two seconds apart. */
enum { COARSE_SECONDS = 2 };

static bool is_optimized(const GPtrArray *flags)
{
    const char *level = "-O0";
    EACH_POINTER(const char, flag, flags)
        if (g_str_has_prefix(flag, "-O"))
            level = flag;
    return strcmp(level, "-O0") != 0;
}

struct recipe *recipe_new(const struct compiler_command *command,
                          const struct compiler_source *source, const char *directory)
{
    g_autoptr(GStrvBuilder) arguments = g_strv_builder_new();
    clang_stand_in(command->compiler, directory, arguments);
    EACH_POINTER(const char, flag, command->flags)
        g_strv_builder_add(arguments, flag);
    if (!is_optimized(command->flags))
        g_strv_builder_add_many(arguments, "-Xclang", "-O1", "-U__OPTIMIZE__", "-fno-inline",
                                "-fno-strict-aliasing", NULL);
    clang_search_paths(arguments);
    if (source->language)
        g_strv_builder_add_many(arguments, "-x", source->language, NULL);
    g_autofree char *input =
        g_strconcat(strchr("-@", *source->path) ? "./" : "", source->path, NULL);
    g_strv_builder_add(arguments, input);

    struct recipe *recipe = g_new(struct recipe, 1);
    *recipe = (struct recipe){path_resolve(directory, source->path), g_strdup(directory),
                              g_strv_builder_end(arguments), g_new0(char *, 1)};
    return recipe;
}

static gint64 latest_change(const struct stat *status)
{
    const struct timespec *time = &status->st_ctim;
    return time->tv_nsec ? time->tv_sec * G_USEC_PER_SEC + time->tv_nsec / 1000
                         : (time->tv_sec + COARSE_SECONDS) * G_USEC_PER_SEC;
}

guint64 recipe_stamp(const struct recipe *recipe, gint64 since)
{
    guint64 stamp = XXH3_64bits(recipe->directory, strlen(recipe->directory));
    for (char **word = recipe->arguments; *word; word++)
        stamp = XXH3_64bits_withSeed(*word, strlen(*word), stamp);
    for (char **name = recipe->dependencies; *name; name++) {
        g_autofree char *path =
            g_build_filename(g_path_is_absolute(*name) ? "" : recipe->directory, *name, NULL);
        struct stat status;
        if (stat(path, &status) != 0 || latest_change(&status) > since)
            return 0;
        gint64 parts[] = {status.st_ino, status.st_size, status.st_mtim.tv_sec,
                          status.st_mtim.tv_nsec, latest_change(&status)};
        stamp = XXH3_64bits_withSeed(parts, sizeof parts, stamp);
    }
    return *recipe->dependencies ? stamp : 0;
}

char *recipe_compile(struct recipe *recipe, guint64 *stamp, GError **error)
{
    char *bitcode = NULL;
    g_autoptr(GError) cause = NULL;
    int fd = g_file_open_tmp("typelink-XXXXXX.bc", &bitcode, &cause);
    if (fd < 0) {
        fail(error, ERROR_STORAGE, "%s", cause->message);
        return NULL;
    }
    close(fd);
    gint64 start = g_get_real_time();
    GStrv dependencies = clang_compile(recipe->directory, recipe->arguments, bitcode, error);
    if (!dependencies) {
        scratch_file_free(bitcode);
        return NULL;
    }
    g_strfreev(recipe->dependencies);
    recipe->dependencies = dependencies;
    *stamp = recipe_stamp(recipe, start);
    return bitcode;
}

void scratch_file_free(char *path)
{
    if (path)
        unlink(path);
    g_free(path);
}
