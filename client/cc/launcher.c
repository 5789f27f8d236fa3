#include "client/cc/launcher.h"

#include <string.h>

#include "client/cc/compiler.h"
#include "client/cc/surroundings.h"
#include "common/each.h"
#include "common/error.h"
#include "common/path.h"
#include "toolchain/recipe.h"
#include "toolchain/trouble.h"
#include "toolchain/words.h"

/* One source, as clang compiled it. */
struct shadow {
    const struct compiler_source *source;
    struct recipe *recipe;
    char *output, *bitcode, *module;
    guint64 stamp;
    bool overwrites;
    GError *error;
};

struct launch {
    struct session *session;
    const struct compiler_command *command;
    const char *directory, *program;
    GArray *shadows;
};

static void shadow_clear(gpointer element)
{
    struct shadow *shadow = element;
    recipe_free(shadow->recipe);
    scratch_file_free(shadow->bitcode);
    g_free(shadow->output);
    g_free(shadow->module);
    g_clear_error(&shadow->error);
}

static char *resolved_output(const struct launch *launch, const struct compiler_source *source)
{
    g_autofree char *output = compiler_command_output(launch->command, source);
    return path_resolve(launch->directory, output);
}

static void plan_shadows(struct launch *launch)
{
    EACH(const struct compiler_source, source, launch->command->sources) {
        struct shadow shadow = {source, recipe_new(launch->command, source, launch->directory),
                                .output = resolved_output(launch, source)};
        shadow.overwrites = !path_is_gone(shadow.output);
        g_array_append_val(launch->shadows, shadow);
    }
}

static cJSON *step_params(const struct launch *launch, const char *output)
{
    cJSON *params = cJSON_CreateObject();
    json_put_text(params, "cwd", launch->directory);
    json_put_text(params, "directory", launch->directory);
    json_put_text(params, "output", output);
    json_put_text(params, "program", launch->program);
    return params;
}

static void report_compile(const struct launch *launch, struct shadow *shadow)
{
    g_autoptr(cJSON) params = step_params(launch, shadow->output);
    g_autofree char *stamp = g_strdup_printf("%" G_GINT64_MODIFIER "x", shadow->stamp);
    json_put_text(params, "source", shadow->recipe->source);
    json_put_words(params, "arguments", shadow->recipe->arguments);
    json_put_words(params, "dependencies", shadow->recipe->dependencies);
    json_put_text(params, "stamp", stamp);
    json_put_text(params, "bitcode", shadow->bitcode);
    json_put_flag(params, "links", launch->command->mode == COMPILER_LINKS);
    json_put_flag(params, "overwrites", shadow->overwrites);
    g_autoptr(cJSON) result =
        session_call(launch->session, "cc.compiled", params, shadow->error ? NULL : &shadow->error);
    shadow->module = shadow->error ? NULL : g_strdup(json_text(result, "module"));
    trouble_record(launch->session->index, shadow->output, shadow->recipe->source, shadow->error);
}

static GStrv link_words(const struct launch *launch)
{
    g_autoptr(GPtrArray) words = g_ptr_array_copy(launch->command->link_words, NULL, NULL);
    EACH(const struct shadow, shadow, launch->shadows)
        if (shadow->module)
            words->pdata[shadow->source->link_word] = shadow->module;
    const char *variable = g_getenv("LIBRARY_PATH");
    g_auto(GStrv) folders = g_strsplit(variable ? variable : "", ":", 0);
    for (char **folder = folders; *folder; folder++) {
        g_ptr_array_add(words, "-L");
        g_ptr_array_add(words, *folder);
    }
    g_ptr_array_add(words, NULL);
    return response_files_expand(launch->directory, (const char *const *)words->pdata);
}

static void report_link(const struct launch *launch)
{
    g_autofree char *output = resolved_output(launch, NULL);
    if (path_is_gone(output))
        return;
    g_autoptr(cJSON) params = step_params(launch, output);
    g_auto(GStrv) words = link_words(launch);
    json_put_words(params, "words", words);
    g_autoptr(GError) error = NULL;
    cJSON_Delete(session_call(launch->session, "cc.linked", params, &error));
    trouble_record(launch->session->index, output, output, error);
}

/* Returns the compiler's wait status. */
static int run_both(struct launch *launch, char **words)
{
    plan_shadows(launch);
    pid_t compiler = compiler_start(words);
    EACH(struct shadow, shadow, launch->shadows)
        if (!compiler_has_failed(compiler))
            shadow->bitcode = recipe_compile(shadow->recipe, &shadow->stamp, &shadow->error);
    int status = compiler_wait(compiler);
    if (status != 0)
        return status;
    EACH(struct shadow, shadow, launch->shadows)
        report_compile(launch, shadow);
    if (launch->command->mode == COMPILER_LINKS)
        report_link(launch);
    return status;
}

/* A build in several folders gets one index, where it was started. */
static void place_new_index(struct session *session, const char *directory)
{
    g_autofree char *here = g_build_filename(directory, ".typelink", NULL);
    if (session->named || strcmp(session->index, here) != 0 || !path_is_gone(here))
        return;
    g_autofree char *root = build_root(directory);
    g_free(session->index);
    session->index = g_build_filename(root, ".typelink", NULL);
}

int launcher_run(struct session *session, const cJSON *params)
{
    g_auto(GStrv) words = json_words(json_get(params, "command"));
    g_autofree char *directory = path_resolve(NULL, ".");
    g_auto(GStrv) expanded = response_files_expand(directory, (const char *const *)words);
    g_autoptr(compiler_command) command = compiler_command_parse((const char *const *)expanded);
    if (command->mode == COMPILER_OTHER || is_probe(command, directory))
        compiler_become(words);

    place_new_index(session, directory);
    g_autoptr(GArray) shadows = ARRAY_OF(struct shadow);
    g_array_set_clear_func(shadows, shadow_clear);
    struct launch launch = {session, command, directory, json_text(params, "program"), shadows};
    int status = run_both(&launch, words);
    g_array_set_size(shadows, 0); /* the scratch files go before a signal can end the process */
    return compiler_exit_status(status);
}
