/* program set, list and remove. */
#include "common/error.h"
#include "common/path.h"
#include "daemon/query/methods.h"
#include "daemon/query/objects.h"
#include "store/program.h"
#include "toolchain/object.h"

static void push_program(cJSON *list, struct db *db, gint64 program, GStringChunk *strings)
{
    g_autoptr(GArray) modules = ARRAY_OF(struct module);
    module_list(db, program, strings, modules);
    cJSON *json = json_push_object(list);
    json_put_text(json, "name", program_name(db, program, strings));
    cJSON *paths = json_put_array(json, "modules");
    EACH(const struct module, module, modules)
        cJSON_AddItemToArray(paths, json_string(module->path));
    g_autoptr(GArray) inputs = program_missing_inputs(db, program, strings);
    cJSON *missing = json_put_array(json, "missing"),
          *libraries = json_put_array(json, "libraries");
    EACH(const struct missing_input, input, inputs)
        cJSON_AddItemToArray(missing, json_string(input->path));
    g_autoptr(link_options) options = program_link(db, program);
    EACH_POINTER(const char, path, options->libraries) {
        cJSON *library = json_push_object(libraries);
        json_put_text(library, "path", path);
        json_put_text(library, "program", program_name(db, program_of_library(db, path), strings));
    }
}

static void put_programs(cJSON *result, struct catalog *catalog)
{
    cJSON *list = json_put_array(result, "programs");
    g_autoptr(GPtrArray) names = program_names(catalog->db, catalog->strings);
    EACH_POINTER(const char, name, names) {
        gint64 program;
        if (program_require(catalog->db, name, &program, NULL) &&
            program_reaches(catalog->db, catalog->program, program))
            push_program(list, catalog->db, program, catalog->strings);
    }
}

cJSON *answer_program_list(struct request *request, G_GNUC_UNUSED GError **error)
{
    cJSON *result = cJSON_CreateObject();
    put_programs(result, request->catalog);
    return result;
}

static bool is_module(struct catalog *catalog, const char *path)
{
    return module_by_path(catalog->db, path, catalog->strings, &(struct module){0});
}

/* New: `paths`, with a folder or archive that is gone replaced by the modules that came from it. A
 * mistyped path fails here, before it can cost the program its old modules. */
static GPtrArray *known_paths(struct store *store, const GPtrArray *paths, GError **error)
{
    g_autoptr(catalog) index = catalog_open(store, NULL, error);
    if (!index)
        return NULL;
    g_autoptr(GPtrArray) known = g_ptr_array_new_with_free_func(g_free);
    EACH_POINTER(const char, path, paths) {
        guint before = known->len;
        g_autofree char *file = input_file(path);
        if (g_file_test(file, G_FILE_TEST_EXISTS) || is_module(index, path)) {
            g_ptr_array_add(known, g_strdup(path));
            continue;
        }
        g_autofree char *member = g_strconcat(path, "(", NULL);
        EACH(const struct module, module, catalog_modules(index))
            if (path_is_within(module->path, path) || g_str_has_prefix(module->path, member))
                g_ptr_array_add(known, g_strdup(module->path));
        if (known->len == before && catalog_check(index, error))
            fail(error, ERROR_NOT_FOUND,
                 "%s is neither a file nor a module of this index, so nothing was changed", path);
        if (known->len == before)
            return NULL;
    }
    return g_steal_pointer(&known);
}

/* A module whose file cannot be read again is still in the index, and so in the program. */
static void excuse_known_modules(struct catalog *catalog, struct ingest_report *report)
{
    for (guint i = 0; i < report->refused->len;) {
        const struct notice *notice = &g_array_index(report->refused, struct notice, i);
        if (!is_module(catalog, notice->path)) {
            i++;
            continue;
        }
        g_autofree char *message = g_strconcat(
            "the index's copy is used, since the file was refused: ", notice->message, NULL);
        notice_add(report->warnings, notice->path, message);
        g_array_remove_index(report->refused, i);
    }
}

cJSON *answer_program_set(struct request *request, GError **error)
{
    struct store *store = request->services->store;
    const char *name = json_text(request->params, "name");
    if (!*name) {
        fail(error, ERROR_INVALID_PARAMS, "a program's name cannot be empty");
        return NULL;
    }
    g_autoptr(GPtrArray) given = request_paths(request, "paths", error);
    g_autoptr(GPtrArray) paths = given ? known_paths(store, given, error) : NULL;
    if (!paths)
        return NULL;
    g_autoptr(ingest_report) report = ingest_report_new();
    request->changed = true;
    if (!ingest_add(request->services->ingest, paths, name, PROGRAM_REPLACE, false, &request->job,
                    report, error))
        return NULL;
    g_autoptr(catalog) index = catalog_open(store, NULL, error);
    if (!index)
        return NULL;
    excuse_known_modules(index, report);
    g_autoptr(cJSON) result = report_json(report);
    put_programs(result, index);
    return catalog_check(index, error) ? g_steal_pointer(&result) : NULL;
}

cJSON *answer_program_remove(struct request *request, GError **error)
{
    struct store *store = request->services->store;
    struct db *writer = store_write_begin(store);
    gint64 program;
    bool found = program_require(writer, json_text(request->params, "name"), &program, error);
    if (found)
        program_remove(writer, PROGRAM_ALONE(program));
    if (!store_write_end(store, found ? error : NULL) || !found)
        return NULL;
    request->changed = true;
    g_autoptr(catalog) index = catalog_open(store, NULL, error);
    if (!index)
        return NULL;
    g_autoptr(cJSON) result = cJSON_CreateObject();
    put_programs(result, index);
    return catalog_check(index, error) ? g_steal_pointer(&result) : NULL;
}
