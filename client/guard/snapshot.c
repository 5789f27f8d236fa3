/* snapshot and diff. The client handles the files, so that they may be its own pipes, and so that
 * two of them need no index. */
#include <stdio.h>

#include "client/guard/guard.h"
#include "client/show/describe.h"
#include "common/error.h"
#include "common/path.h"
#include "model/snapshot/diff.h"

static struct snapshot *fetch(struct session *session, const cJSON *params, cJSON *notes,
                              GError **error)
{
    g_autoptr(cJSON) narrowed = cJSON_CreateObject();
    if (json_has(params, "program"))
        json_put_text(narrowed, "program", json_text(params, "program"));
    g_autoptr(cJSON) result = session_call(session, "layouts", narrowed, error);
    const cJSON *note;
    cJSON_ArrayForEach(note, json_get(result, "notes"))
        cJSON_AddItemToArray(notes, cJSON_Duplicate(note, false));
    return result ? snapshot_from_json(json_get(result, "snapshot"), error) : NULL;
}

/* Takes `result`, which may be NULL. */
static GString *result_text(cJSON *result, const cJSON *notes)
{
    if (!result)
        return NULL;
    const cJSON *note;
    cJSON_ArrayForEach(note, notes) {
        cJSON *list = json_get(result, "notes");
        cJSON_AddItemToArray(list ? list : json_put_array(result, "notes"),
                             cJSON_Duplicate(note, false));
    }
    GString *text = g_string_new(NULL);
    json_append(text, result);
    cJSON_Delete(result);
    return text;
}

GString *call_snapshot(struct session *session, const cJSON *params, GError **error)
{
    g_autoptr(cJSON) notes = cJSON_CreateArray();
    g_autoptr(snapshot) taken = fetch(session, params, notes, error);
    const char *output = json_text(params, "output");
    /* A pipe, such as /dev/stdout may lead to, has no resolved path. */
    bool is_stream =
        g_file_test(output, G_FILE_TEST_EXISTS) && !g_file_test(output, G_FILE_TEST_IS_REGULAR);
    g_autofree char *path = is_stream ? g_strdup(output) : path_resolve(NULL, output);
    return taken ? result_text(snapshot_save(taken, path, error), notes) : NULL;
}

void print_snapshot(const cJSON *result, G_GNUC_UNUSED const cJSON *params)
{
    int count = json_int(result, "types");
    say("wrote %d type%s to %s", count, plural(count), short_path(json_text(result, "output")));
}

/* New: the index that a folder is or holds. A daemon would make one of any folder. */
static char *index_at(const char *folder, GError **error)
{
    g_autofree char *inner = g_build_filename(folder, ".typelink", NULL),
                    *database = g_build_filename(folder, "index.db", NULL);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    if (g_file_test(database, G_FILE_TEST_EXISTS) || (entries && !g_dir_read_name(entries)))
        return g_strdup(folder);
    if (g_file_test(inner, G_FILE_TEST_IS_DIR))
        return g_steal_pointer(&inner);
    fail(error, ERROR_INPUT, "%s: a folder, but not an index", folder);
    return NULL;
}

static struct snapshot *read_side(struct session *own, const cJSON *params, const char *name,
                                  cJSON *notes, GError **error)
{
    const char *path = json_text(params, name);
    if (!path)
        return fetch(own, params, notes, error);
    if (!g_file_test(path, G_FILE_TEST_IS_DIR))
        return snapshot_load(path, error);
    g_autofree char *folder = index_at(path, error);
    if (!folder)
        return NULL;
    g_autoptr(session) other = session_new(folder, false);
    struct snapshot *fetched = fetch(other, params, notes, error);
    if (!fetched)
        g_prefix_error(error, "%s: ", path);
    return fetched;
}

GString *call_diff(struct session *session, const cJSON *params, GError **error)
{
    g_autoptr(cJSON) notes = cJSON_CreateArray();
    g_autoptr(snapshot) before = read_side(session, params, "old", notes, error);
    g_autoptr(snapshot) after = before ? read_side(session, params, "new", notes, error) : NULL;
    return after ? result_text(diff_json(before, after), notes) : NULL;
}

static void print_heading(enum style style, const char *verdict, const cJSON *type)
{
    g_autofree char *title = type_title(type), *place = location_text(json_get(type, "location"));
    print(style, "%s: ", verdict);
    print(STYLE_BOLD, "%s", title);
    if (json_has(type, "location"))
        print(STYLE_CYAN, "  %s", place);
    putchar('\n');
}

static int print_changed(const cJSON *result, bool breaking)
{
    int count = 0;
    const cJSON *changed, *change;
    cJSON_ArrayForEach(changed, json_get(result, "changed")) {
        if (json_flag(changed, "breaking") != breaking)
            continue;
        count++;
        print_heading(breaking ? STYLE_RED : STYLE_YELLOW, breaking ? "breaking" : "compatible",
                      json_get(changed, "new"));
        cJSON_ArrayForEach(change, json_get(changed, "changes"))
            printf("  %s\n", change->valuestring);
    }
    return count;
}

/* The worst comes last, where the end of a CI log shows it. */
void print_diff(const cJSON *result, G_GNUC_UNUSED const cJSON *params)
{
    const cJSON *type;
    cJSON_ArrayForEach(type, json_get(result, "added"))
        print_heading(STYLE_PLAIN, "added", type);
    cJSON_ArrayForEach(type, json_get(result, "removed"))
        print_heading(STYLE_PLAIN, "removed", type);
    int compatible = print_changed(result, false), breaking = print_changed(result, true);
    int added = json_count(result, "added"), removed = json_count(result, "removed");
    if (added || removed || compatible || breaking)
        printf("%d breaking, %d compatible, %d added, %d removed\n", breaking, compatible, added,
               removed);
    else
        puts("no changes");
}

bool diff_is_breaking(const cJSON *result)
{
    const cJSON *changed;
    cJSON_ArrayForEach(changed, json_get(result, "changed"))
        if (json_flag(changed, "breaking"))
            return true;
    return false;
}
