/* cc.compiled and cc.linked, by which `typelink cc` reports a build's steps. */
#include "common/error.h"
#include "daemon/ingest/build.h"
#include "daemon/ingest/link_step.h"
#include "daemon/query/methods.h"
#include "toolchain/words.h"

static struct recipe *read_recipe(const struct request *request, GError **error)
{
    g_autoptr(recipe) given = g_new0(struct recipe, 1);
    given->arguments = json_escaped_words(json_get(request->params, "arguments"));
    given->dependencies = json_escaped_words(json_get(request->params, "dependencies"));
    given->doubt = g_strdup(json_text(request->params, "doubt"));
    bool valid = (*given->arguments || fail(error, ERROR_INVALID_PARAMS, "'arguments' is empty")) &&
                 (given->source = request_path(request, "source", error)) &&
                 (given->directory = request_path(request, "directory", error));
    return valid ? g_steal_pointer(&given) : NULL;
}

cJSON *answer_compiled(struct request *request, GError **error)
{
    const cJSON *params = request->params;
    g_autofree char *output = request_path(request, "output", error), *bitcode = NULL;
    if (!output ||
        (json_has(params, "bitcode") && !(bitcode = request_path(request, "bitcode", error))))
        return NULL;
    struct compile_step step = {
        .output = output,
        .links = json_flag(params, "links"),
        .overwrites = json_flag(params, "overwrites"),
        .recipe = read_recipe(request, error),
        .bitcode = bitcode,
        .stamp = g_ascii_strtoull(json_text(params, "stamp"), NULL, 16),
    };
    if (!step.recipe)
        return NULL;
    request->changed = true;
    bool stands_in;
    g_autofree char *path =
        ingest_compile_step(request->services->ingest, step, request_program(request),
                            &request->job, &stands_in, error);
    if (!path)
        return NULL;
    cJSON *result = cJSON_CreateObject();
    json_put_text(result, "module", path);
    json_put_flag(result, "stands_in", stands_in);
    return result;
}

cJSON *answer_linked(struct request *request, GError **error)
{
    g_autofree char *output = request_path(request, "output", error);
    g_autofree char *directory = output ? request_path(request, "directory", error) : NULL;
    if (!directory)
        return NULL;
    g_auto(GStrv) words = json_escaped_words(json_get(request->params, "words"));
    struct link_step step = {output, directory, (const char *const *)words};
    request->changed = true;
    return ingest_link_step(request->services->ingest, step, request_program(request),
                            &request->job, error)
               ? cJSON_CreateObject()
               : NULL;
}
