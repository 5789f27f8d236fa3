#include "toolchain/clang.h"

#include <string.h>

#include "common/each.h"
#include "common/error.h"
#include "common/path.h"
#include "toolchain/arguments.h"

/* The build's -O level stays, since headers test for it, but no pass runs. Lifetime markers serve
 * only those passes. Unlike -w, -Wno-everything also quiets what gcc takes for a warning and clang
 * for an error. */
static const char *const index_flags[] = {
    "-g",
    "-fno-eliminate-unused-debug-types",
    "-Xclang",
    "-disable-llvm-passes",
    "-Xclang",
    "-disable-lifetime-markers",
    "-Wno-everything",
    "-Qunused-arguments",
    "-fno-caret-diagnostics",
    "-fno-color-diagnostics",
    "-fno-crash-diagnostics",
    "-MD",
    "-MF",
    "-",
    "-MT",
    "bitcode",
    "-emit-llvm",
    "-c",
    "-o",
    NULL,
};

/* gcc's flags without which types would be laid out differently. */
static const char *const layout_flags[] = {
    "-fsso-struct*",
    "-fplan9-extensions",
    "-mstructure-size-boundary*",
    "-m*align-double",
    "-m*long-double*",
    "-m*bit-align",
    "-mabi=*",
    "-mint*",
    "-m16",
    "-m32",
    "-mx32",
    "--target=*",
    NULL,
};

static const struct {
    const char *variable, *flag;
} search_paths[] = {
    {"CPATH", "-I"},
    {"C_INCLUDE_PATH", "-c-isystem"},
    {"CPLUS_INCLUDE_PATH", "-cxx-isystem"},
};

enum { OLDEST_CLANG = 14 };

static char *find_program(const char *name, const char *directory)
{
    return strchr(name, '/') ? g_canonicalize_filename(name, directory)
                             : g_find_program_in_path(name);
}

/* New: the path of `compiler` if it is a clang, even under a name such as cc. */
static char *as_clang(const char *compiler, const char *directory)
{
    g_autofree char *path = find_program(compiler, directory);
    g_autofree char *target = path ? path_resolve(directory, path) : NULL;
    if (!path || !g_file_test(path, G_FILE_TEST_IS_EXECUTABLE))
        return NULL;
    g_autofree char *name =
        g_path_get_basename(g_str_has_suffix(target, "/ccache") ? path : target);
    return word_matches(name, PATTERNS("clang", "clang++", "clang-[0-9]*", "clang++-[0-9]*"))
               ? g_steal_pointer(&path)
               : NULL;
}

/* Whether a name such as clang-22, or a folder such as llvm-22, shows that the worker's LLVM could
 * not read this clang's bitcode. */
static bool is_too_new(const char *clang)
{
    g_autofree char *target = path_resolve(NULL, clang);
    g_autofree char *both = g_strconcat(clang, " ", target, NULL);
    g_autoptr(GRegex) versioned =
        g_regex_new("/(?:clang(?:\\+\\+)?|llvm)-(\\d+)(?:[ /]|$)", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autofree char *major =
        g_regex_match(versioned, both, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
    return major && g_ascii_strtoull(major, NULL, 10) > TYPELINK_LLVM_MAJOR;
}

/* New: the newest clang whose bitcode the worker's LLVM reads. */
static char *system_clang(void)
{
    for (int major = TYPELINK_LLVM_MAJOR; major >= OLDEST_CLANG; major--) {
        g_autofree char *name = g_strdup_printf("clang-%d", major);
        char *path = g_find_program_in_path(name);
        if (path)
            return path;
    }
    return g_strdup("clang");
}

void clang_stand_in(const char *compiler, const char *directory, GStrvBuilder *arguments)
{
    const char *chosen = g_getenv("TYPELINK_CLANG");
    g_autofree char *clang = chosen && *chosen ? g_strdup(chosen) : as_clang(compiler, directory);
    if (clang && !(chosen && *chosen) && is_too_new(clang))
        g_clear_pointer(&clang, g_free);
    if (!clang)
        clang = system_clang();
    g_strv_builder_add(arguments, clang);

    g_autofree char *name = g_path_get_basename(compiler);
    if (strstr(name, "++"))
        g_strv_builder_add(arguments, "--driver-mode=g++");
    if (word_matches(name, PATTERNS("*-*-gcc*", "*-*-g++*"))) {
        const char *end = g_strrstr(name, strstr(name, "++") ? "-g++" : "-gcc");
        g_autofree char *target =
            g_strdup_printf("--target=%.*s", end ? (int)(end - name) : 0, name);
        g_strv_builder_add(arguments, target);
    }
}

void clang_search_paths(GStrvBuilder *arguments)
{
    for (size_t i = 0; i < G_N_ELEMENTS(search_paths); i++) {
        const char *value = g_getenv(search_paths[i].variable), *flag = search_paths[i].flag;
        g_auto(GStrv) folders = g_strsplit(value ? value : "", ":", 0);
        for (char **at = folders; *at; at++) {
            const char *folder = **at ? *at : ".";
            if (strcmp(flag, "-I") == 0)
                g_strv_builder_add_many(arguments, flag, folder, NULL);
            else
                g_strv_builder_add_many(arguments, "-Xclang", flag, "-Xclang", folder, NULL);
        }
    }
}

/* The prerequisites of the one make rule in `text`. */
static GStrv parse_dependencies(const char *text)
{
    g_autoptr(GStrvBuilder) files = g_strv_builder_new();
    g_autoptr(GString) file = g_string_new(NULL);
    for (const char *at = text + strcspn(text, " "); *at; at++) {
        if ((at[0] == '\\' && (at[1] == ' ' || at[1] == '#')) || (at[0] == '$' && at[1] == '$')) {
            g_string_append_c(file, *++at);
        } else if (!g_ascii_isspace(*at) && !g_str_has_prefix(at, "\\\n")) {
            g_string_append_c(file, *at);
        } else if (file->len) {
            g_strv_builder_add(files, file->str);
            g_string_truncate(file, 0);
        }
    }
    return g_strv_builder_end(files);
}

/* Whether a complaint about the command line, which has no place in a file, names `flag`. */
static bool is_refused(const char *flag, const char *line)
{
    if (!word_matches(line, PATTERNS("error: *", "clang*: error: *")))
        return false;
    g_autofree char *whole = g_strdup_printf("'%s'", flag);
    const char *value = strchr(flag, '=');
    if (strstr(line, whole) || !value)
        return strstr(line, whole);
    value++;
    g_autofree char *option = g_strdup_printf("'%.*s'", (int)(value - flag), flag);
    g_autofree char *processor = g_strdup_printf("CPU '%s'", value);
    return strstr(line, option) || strstr(line, processor);
}

static bool drop_refused_flags(GPtrArray *words, guint *count, char **complaints)
{
    guint before = *count;
    for (guint i = before; --i > 0;) {
        const char *flag = words->pdata[i];
        if (*flag != '-' || word_matches(flag, layout_flags))
            continue;
        for (char **line = complaints; *line; line++) {
            if (is_refused(flag, *line)) {
                g_ptr_array_remove_index(words, i);
                --*count;
                break;
            }
        }
    }
    return *count < before;
}

static const char *first_error(char **complaints)
{
    for (char **line = complaints; *line; line++)
        if (strstr(*line, "error: "))
            return *line;
    return *complaints && **complaints ? *complaints : "it failed without a message";
}

static GStrv environment(void)
{
    GStrv variables = g_environ_setenv(g_get_environ(), "CCACHE_DISABLE", "1", true);
    for (size_t i = 0; i < G_N_ELEMENTS(search_paths); i++)
        variables = g_environ_unsetenv(variables, search_paths[i].variable);
    return variables;
}

GStrv clang_compile(const char *directory, char *const *arguments, const char *output,
                    GError **error)
{
    g_autoptr(GPtrArray) words = g_ptr_array_new_null_terminated(0, NULL, true);
    for (char *const *word = arguments; *word; word++)
        g_ptr_array_add(words, *word);
    guint count = words->len;
    for (const char *const *flag = index_flags; *flag; flag++)
        g_ptr_array_add(words, (char *)*flag);
    g_autofree char *absolute_output = g_canonicalize_filename(output, NULL);
    g_ptr_array_add(words, absolute_output);

    g_auto(GStrv) variables = environment();
    while (true) {
        g_autofree char *rule = NULL, *messages = NULL;
        g_autoptr(GError) cause = NULL;
        int status;
        if (!g_spawn_sync(directory, (char **)words->pdata, variables, G_SPAWN_SEARCH_PATH, NULL,
                          NULL, &rule, &messages, &status, &cause)) {
            fail(error, ERROR_INPUT, "%s%s", cause->message,
                 cause->code == G_SPAWN_ERROR_CHDIR
                     ? ""
                     : "; install clang " G_STRINGIFY(
                           TYPELINK_LLVM_MAJOR) ", or name one in TYPELINK_CLANG");
            return NULL;
        }
        if (status == 0)
            return parse_dependencies(rule);
        g_auto(GStrv) complaints = g_strsplit(messages, "\n", 0);
        if (!drop_refused_flags(words, &count, complaints)) {
            fail(error, ERROR_INPUT, "clang cannot compile it: %s", first_error(complaints));
            return NULL;
        }
    }
}
