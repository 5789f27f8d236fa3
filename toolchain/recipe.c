#include "toolchain/recipe.h"

#include <string.h>
#include <sys/stat.h>
#include <xxhash.h>

#include "common/each.h"
#include "common/path.h"
#include "common/pattern.h"
#include "toolchain/clang.h"
#include "toolchain/driver.h"
#include "toolchain/imitation.h"
#include "toolchain/memo.h"
#include "toolchain/words.h"

/* The coarsest file times in use are two seconds apart. */
enum { COARSE_SECONDS = 2 };

static bool is_optimized(const GPtrArray *words)
{
    const char *level = "-O0";
    EACH_POINTER(const char, word, words)
        if (word_matches(word, PATTERNS("-O*", "/O[12dx]*")))
            level = word;
    return !word_matches(level, PATTERNS("-O0", "?Od"));
}

/* New: the header from which clang made a precompiled one, or NULL. */
static char *header_behind(const char *precompiled, const char *clang, const char *directory,
                           const char *index)
{
    g_autofree char *path = path_resolve(directory, precompiled);
    char *question[] = {path, NULL};
    g_auto(GStrv) files = memo_recall(index, question);
    if (!files && !path_is_gone(path)) {
        g_autoptr(GPtrArray) words = words_new((char *[]){(char *)clang, NULL});
        g_autoptr(tool_output) rule = driver_ask(words, directory,
                                                 PATTERNS("-M", "-include-pch", path, "-Xclang",
                                                          "-fno-validate-pch", "-xc", "/dev/null"));
        if (rule && (files = clang_dependencies(rule->text)))
            memo_keep(index, question, files, question);
    }
    return files && files[0] && files[1] ? path_resolve(directory, files[1]) : NULL;
}

/* New: the header that -include or -include-pch stands for. A precompiled one would not match our
 * flags, and would keep its unused types to itself. */
static char *included_header(const char *option, const char *name, const char *clang,
                             const char *directory, const char *index)
{
    g_autofree char *path = path_resolve(directory, name), *header = NULL;
    if (strcmp(option, "-include-pch") == 0)
        header = header_behind(name, clang, directory, index);
    for (const char *const *suffix = PATTERNS(".pch", ".gch"); !header && *suffix; suffix++) {
        g_autofree char *precompiled = g_strconcat(name, *suffix, NULL);
        header = path_is_gone(path) ? header_behind(precompiled, clang, directory, index) : NULL;
    }
    return header ? g_steal_pointer(&header) : g_strdup(name);
}

static void add_flags(GPtrArray *words, const GPtrArray *flags, const char *directory,
                      const char *index)
{
    g_autoptr(GHashTable) included = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < flags->len; i++) {
        const char *flag = flags->pdata[i];
        if (i + 1 == flags->len || !word_matches(flag, PATTERNS("-include", "-include-pch"))) {
            words_add(words, flag, NULL);
            continue;
        }
        g_autofree char *header =
            included_header(flag, flags->pdata[++i], words->pdata[0], directory, index);
        /* The driver would prefer a precompiled header beside it. */
        if (g_hash_table_add(included, path_resolve(directory, header)))
            words_add(words, "-Xclang", "-include", "-Xclang", header, NULL);
    }
}

struct recipe *recipe_new(const struct compiler_command *command,
                          const struct compiler_source *source, const char *directory,
                          const char *index)
{
    GPtrArray *words = words_new(NULL);
    char *doubt = imitate_compiler(command, source, directory, index, words);
    add_flags(words, command->flags, directory, index);
    if (!is_optimized(words) && !command->is_cl)
        words_add(words, "-Xclang", "-O1", "-U__OPTIMIZE__", "-fno-inline", "-fno-strict-aliasing",
                  NULL);
    clang_search_paths(words);
    if (source->language && !command->is_cl)
        words_add(words, "-x", source->language, NULL);
    bool is_c = source->language ? strcmp(source->language, "c") == 0
                                 : g_str_has_suffix(source->path, ".c");
    if (command->is_cl) /* where a path may look like an option */
        words_add_printf(words, "/T%c%s", is_c ? 'c' : 'p', source->path);
    else
        words_add_printf(words, "%s%s", strchr("-@", *source->path) ? "./" : "", source->path);

    struct recipe made = {path_resolve(directory, source->path), g_strdup(directory),
                          words_end(words), g_new0(char *, 1), doubt};
    return g_memdup2(&made, sizeof made);
}

char *recipe_file(const struct recipe *recipe, const char *name)
{
    return g_build_filename(g_path_is_absolute(name) ? "" : recipe->directory, name, NULL);
}

static gint64 latest_change(const struct stat *status)
{
    const struct timespec *time = &status->st_ctim;
    return time->tv_nsec ? time->tv_sec * G_USEC_PER_SEC + time->tv_nsec / 1000
                         : (time->tv_sec + COARSE_SECONDS) * G_USEC_PER_SEC;
}

guint64 recipe_stamp(const struct recipe *recipe, gint64 since)
{
    guint64 stamp = words_hash(recipe->arguments,
                               words_hash((char *[]){recipe->directory, recipe->doubt, NULL}, 0));
    for (char **name = recipe->dependencies; *name; name++) {
        g_autofree char *path = recipe_file(recipe, *name);
        struct stat status;
        if (stat(path, &status) != 0 || latest_change(&status) > since)
            return 0;
        gint64 parts[] = {status.st_ino, status.st_size, status.st_mtim.tv_sec,
                          status.st_mtim.tv_nsec, latest_change(&status)};
        stamp = XXH3_64bits_withSeed(parts, sizeof parts, stamp);
    }
    return *recipe->dependencies ? stamp : 0;
}

scratch_file *recipe_compile(struct recipe *recipe, guint64 *stamp, GError **error)
{
    g_autoptr(scratch_file) bitcode = scratch_file_new(".bc", error);
    gint64 start = g_get_real_time();
    GStrv dependencies =
        bitcode ? clang_compile(recipe->directory, recipe->arguments, bitcode, error) : NULL;
    if (!dependencies)
        return NULL;
    g_strfreev(recipe->dependencies);
    recipe->dependencies = dependencies;
    *stamp = recipe_stamp(recipe, start);
    return g_steal_pointer(&bitcode);
}
