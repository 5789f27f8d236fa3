#include "client/lsp/diagnostics.h"

#include <string.h>

#include "client/lsp/feature.h"
#include "client/show/describe.h"
#include "client/terminal.h"
#include "common/each.h"

enum {
    SEVERITY_ERROR = 1,
    SEVERITY_INFORMATION = 3,
    SEVERITY_HINT = 4,
    TAG_UNNECESSARY = 1,
    MOST_RELATED = 8
};

struct update {
    struct workspace *workspace;
    const char *only;
    GHashTable *files; /* from a path to its array of diagnostics */
    struct index *index;
};

static cJSON *diagnostics_of(struct update *update, const char *path)
{
    if (!g_hash_table_contains(update->files, path))
        g_hash_table_insert(update->files, g_strdup(path), cJSON_CreateArray());
    return g_hash_table_lookup(update->files, path);
}

static char *variant_title(const cJSON *conflict, const cJSON *variant)
{
    if (is_kind(conflict, "symbol"))
        return g_strdup_printf("%s as %s", json_flag(variant, "defined") ? "defined" : "declared",
                               json_text(variant, json_has(variant, "type") ? "type" : "kind"));
    g_autofree char *title = type_title(variant), *figures = type_figures(variant);
    return g_strdup_printf("another %s (%s)", title, figures);
}

static void put_related(struct update *update, cJSON *diagnostic, const cJSON *conflict,
                        const cJSON *own)
{
    cJSON *related = json_put_array(diagnostic, "relatedInformation");
    const cJSON *variant;
    cJSON_ArrayForEach(variant, json_get(conflict, "variants")) {
        if (variant == own || cJSON_GetArraySize(related) == MOST_RELATED)
            continue;
        cJSON *place = definition_place(update->workspace, update->index, variant,
                                        json_get(variant, "location"), NULL);
        if (!place)
            continue;
        g_autofree char *title = variant_title(conflict, variant);
        const cJSON *module = cJSON_GetArrayItem(json_get(variant, "module_paths"), 0);
        g_autofree char *message = g_strdup_printf(
            "%s, as in %s", title, cJSON_IsString(module) ? module->valuestring : "another module");
        cJSON *entry = json_push_object(related);
        json_put(entry, "location", place);
        json_put_text(entry, "message", message);
    }
}

static char *conflict_message(const cJSON *conflict)
{
    GString *message = g_string_new(json_text(conflict, "name"));
    if (is_kind(conflict, "symbol"))
        g_string_append(message, " is declared otherwise than it is defined");
    else
        g_string_append_printf(message, " has %d different definitions",
                               json_count(conflict, "variants"));
    if (json_text(conflict, "reason"))
        g_string_append_printf(message, ": %s", json_text(conflict, "reason"));
    if (json_text(conflict, "difference"))
        g_string_append_printf(message, "\n%s", json_text(conflict, "difference"));
    return g_string_free(message, false);
}

/* Unrelated C types may share a name, so a note shows only in a file that is open. */
static void add_variant(struct update *update, const cJSON *conflict, const cJSON *variant,
                        const cJSON *location, GHashTable *done)
{
    const char *path = json_text(location, "file");
    bool is_error = g_strcmp0(json_text(conflict, "severity"), "error") == 0;
    if (!path || (update->only && strcmp(path, update->only) != 0) ||
        (!is_error && !workspace_opened_file(update->workspace, path)) ||
        !g_hash_table_add(done, location_text(location)))
        return;
    cJSON *diagnostic = definition_place(update->workspace, update->index, variant, location, NULL);
    if (!diagnostic)
        return;
    g_autofree char *message = conflict_message(conflict);
    cJSON_DeleteItemFromObjectCaseSensitive(diagnostic, "uri");
    json_put_int(diagnostic, "severity", is_error ? SEVERITY_ERROR : SEVERITY_INFORMATION);
    json_put_text(diagnostic, "source", "typelink");
    json_put_text(diagnostic, "message", message);
    put_related(update, diagnostic, conflict, variant);
    cJSON_AddItemToArray(diagnostics_of(update, path), diagnostic);
}

static void add_conflict(struct update *update, const cJSON *conflict)
{
    g_autoptr(GHashTable) done = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const cJSON *variant, *location;
    cJSON_ArrayForEach(variant, json_get(conflict, "variants")) {
        add_variant(update, conflict, variant, json_get(variant, "location"), done);
        cJSON_ArrayForEach(location, json_get(variant, "definitions"))
            add_variant(update, conflict, variant, location, done);
    }
}

static void add_hint(struct update *update, const char *name, const cJSON *location,
                     const char *state)
{
    const char *path = json_text(location, "file");
    if (!path || (update->only && strcmp(path, update->only) != 0) ||
        !workspace_opened_file(update->workspace, path))
        return;
    const char *last = strrchr(name, '.');
    g_autoptr(cJSON) hint =
        name_place(update->workspace, update->index, last ? last + 1 : name, location);
    if (!hint)
        return;
    g_autofree char *message = g_strconcat(name, " is ", state, NULL);
    cJSON_DeleteItemFromObjectCaseSensitive(hint, "uri");
    json_put_int(hint, "severity", SEVERITY_HINT);
    json_put_text(hint, "source", "typelink");
    json_put_text(hint, "message", message);
    cJSON_AddItemToArray(json_put_array(hint, "tags"), json_integer(TAG_UNNECESSARY));
    cJSON_AddItemToArray(diagnostics_of(update, path), g_steal_pointer(&hint));
}

/* An editor fades these out with no word of doubt, so an incomplete or optimised index gives none.
 */
static void add_dead(struct update *update, const struct watch *watch)
{
    if (json_count(watch->conflicts, "problems") ||
        g_strcmp0(json_text(watch->dead_fields, "precision"), "exact") != 0)
        return;
    const cJSON *dead;
    cJSON_ArrayForEach(dead, json_get(watch->dead_code, "functions"))
        add_hint(update, json_text(dead, "function"), json_get(dead, "location"), "never reached");
    cJSON_ArrayForEach(dead, json_get(watch->dead_code, "globals"))
        add_hint(update, json_text(dead, "name"), json_get(dead, "location"), "never reached");
    cJSON_ArrayForEach(dead, json_get(watch->dead_fields, "fields")) {
        g_autofree char *state = g_strdelimit(g_strdup(json_text(dead, "state")), "-", ' ');
        g_autofree char *name = g_strconcat(json_text(dead, "type") ?: "(anonymous)", ".",
                                            json_text(dead, "field"), NULL);
        add_hint(update, name, json_get(dead, "member_location"), state);
    }
}

/* A file is told when it has none, once it is opened or its last diagnostic is gone. */
static void add_clean_files(struct update *update)
{
    if (update->only) {
        diagnostics_of(update, update->only);
        return;
    }
    g_autofree gpointer *told = g_hash_table_get_keys_as_array(update->workspace->published, NULL);
    for (gpointer *path = told; *path; path++)
        diagnostics_of(update, *path);
    EACH_POINTER(const struct document, open, update->workspace->documents)
        if (open->path)
            diagnostics_of(update, open->path);
}

static void push_if_new(struct update *update, cJSON *news, const char *path)
{
    const cJSON *diagnostics = g_hash_table_lookup(update->files, path);
    g_autoptr(GString) text = g_string_new(NULL);
    json_append(text, diagnostics);
    if (g_strcmp0(text->str, g_hash_table_lookup(update->workspace->published, path)) == 0)
        return;
    g_hash_table_insert(update->workspace->published, g_strdup(path), g_strdup(text->str));
    g_autofree char *uri = workspace_uri(update->workspace, path);
    cJSON *params = json_push_object(news);
    json_put_text(params, "uri", uri);
    json_put(params, "diagnostics", json_verbatim(g_steal_pointer(&text)));
}

cJSON *diagnostics_update(struct workspace *workspace, const char *only)
{
    g_autoptr(GHashTable) files =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)cJSON_Delete);
    struct update update = {workspace, only, files, NULL};
    bool is_known = !only;
    EACH_POINTER(struct index, index, workspace->indexes) {
        update.index = index;
        is_known |= index->watch.conflicts != NULL;
        const cJSON *conflict;
        cJSON_ArrayForEach(conflict, json_get(index->watch.conflicts, "conflicts"))
            add_conflict(&update, conflict);
        add_dead(&update, &index->watch);
    }
    if (is_known)
        add_clean_files(&update);
    cJSON *news = cJSON_CreateArray();
    g_autoptr(GList) paths = g_list_sort(g_hash_table_get_keys(files), (GCompareFunc)strcmp);
    for (GList *path = paths; path; path = path->next)
        push_if_new(&update, news, path->data);
    return news;
}
