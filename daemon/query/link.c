/* link. */
#include "daemon/query/methods.h"

#include "common/error.h"
#include "daemon/analysis/uses.h"
#include "daemon/link/output.h"

static cJSON *duplicates_json(const GArray *duplicates)
{
    cJSON *data = cJSON_CreateObject(), *list = json_put_array(data, "duplicates");
    if (duplicates)
        EACH(const struct duplicate, duplicate, duplicates) {
            cJSON *entry = json_push_object(list);
            json_put_text(entry, "symbol", duplicate->symbol);
            json_put_texts(entry, "modules", duplicate->modules);
        }
    return data;
}

struct linked *request_linked(struct request *request, GError **error)
{
    g_autoptr(GArray) duplicates = NULL;
    GError *cause = NULL;
    struct linked *program = linker_acquire(request->services->linker, request_program(request),
                                            &request->job, &duplicates, &cause);
    if (cause && error_code(cause) == ERROR_LINK)
        request->error_data = duplicates_json(duplicates);
    if (cause)
        g_propagate_error(error, cause);
    return program;
}

static bool check_hook(const char *hook, bool narrowed, GError **error)
{
    if (!hook)
        return !narrowed || fail(error, ERROR_INVALID_PARAMS, "--uses needs --instrument-entry");
    return (*hook && !g_str_has_prefix(hook, "llvm.")) ||
           fail(error, ERROR_INVALID_PARAMS, "'%s' cannot be the name of a hook", hook);
}

/* New: a struct hook_target for each emitted function that `uses` lists. Its strings go to
 * `strings`, so that no snapshot of the index stays open during the link. */
static GArray *find_targets(struct request *request, GStringChunk *strings, GError **error)
{
    g_autoptr(catalog) view =
        catalog_open(request->services->store, request_program(request), error);
    if (!view)
        return NULL;
    g_autoptr(cJSON) params = cJSON_Duplicate(request->params, true);
    json_put_text(params, "type", json_text(request->params, "uses"));
    struct request query = {.params = params, .catalog = view};
    g_autoptr(GPtrArray) types = request_types(&query, error);
    request->error_data = query.error_data;
    if (!types)
        return NULL;
    g_autoptr(GArray) targets = ARRAY_OF(struct hook_target);
    const GArray *users = catalog_uses(view, types, REACH_HOLDERS).functions;
    EACH(const struct user, user, users) {
        const char *file = user->declaration.file;
        if (!user->symbol)
            continue;
        struct hook_target target = {
            g_string_chunk_insert(strings, user->symbol),
            {file ? g_string_chunk_insert_const(strings, file) : NULL, user->declaration.line}};
        g_array_append_val(targets, target);
    }
    return catalog_check(view, error) ? g_steal_pointer(&targets) : NULL;
}

cJSON *answer_link(struct request *request, GError **error)
{
    g_autofree char *path = request_path(request, "output", error);
    struct output output = {path, json_flag(request->params, "strip_debug"),
                            .hook = json_text(request->params, "instrument_entry")};
    bool narrowed = json_has(request->params, "uses");
    if (!path || !check_hook(output.hook, narrowed, error) ||
        !output_check(&output, store_folder(request->services->store), error))
        return NULL;
    g_autoptr(GStringChunk) strings = g_string_chunk_new(1 << 12);
    g_autoptr(GArray) targets = narrowed ? find_targets(request, strings, error) : NULL;
    if (narrowed && !targets)
        return NULL;
    output.targets = targets;
    g_autoptr(linked) program = request_linked(request, error);
    struct rewrite_reply written;
    if (!program || !output_write(&output, program, &request->job, &written, error))
        return NULL;
    cJSON *result = cJSON_CreateObject();
    json_put_text(result, "output", path);
    json_put_int(result, "modules", program->modules);
    json_put_flag(result, "warm", program->runs_linked < program->runs);
    json_put_int(result, "instrumented", written.instrumented);
    json_put_int(result, "runs", program->runs);
    json_put_int(result, "runs_linked", program->runs_linked);
    json_put_texts(result, "native", program->native);
    if (program->native->len)
        result_note(
            result,
            "%s%s is native and was left out; give it to the command that builds the output",
            (char *)program->native->pdata[0], program->native->len > 1 ? ", like others," : "");
    if (output.hook && !written.hook_defined)
        result_note(result,
                    "the program does not define %s; link the output with a file that does (in "
                    "C++, as extern \"C\")",
                    output.hook);
    return result;
}
