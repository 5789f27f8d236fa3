/* A diff as JSON, without the changes that were meant. */
#include <fnmatch.h>
#include <string.h>

#include "common/error.h"
#include "common/path.h"
#include "model/name.h"
#include "model/snapshot/diff.h"

struct ignore_list {
    const GPtrArray *globs;
    bool *used;
    int ignored;
};

static bool is_ignored(struct ignore_list *list, const char *name)
{
    bool matched = false;
    for (guint i = 0; name && i < list->globs->len; i++) {
        /* The brackets and stars of a C++ name need no escape. */
        bool matches = g_str_equal(list->globs->pdata[i], name) ||
                       fnmatch(list->globs->pdata[i], name, 0) == 0;
        list->used[i] |= matches;
        matched |= matches;
    }
    return matched;
}

static const char *title_of(const struct outline *outline)
{
    return outline->name ? outline->name : outline->label;
}

static bool ignores_whole(struct ignore_list *list, const struct finding *finding)
{
    if (finding->before) {
        bool old_name = is_ignored(list, title_of(finding->before));
        return (finding->after && is_ignored(list, title_of(finding->after))) || old_name;
    }
    const struct export *export = finding->old_export;
    g_autofree char *bare = demangle(export->symbol, false), *full = demangle(export->symbol, true),
                    *versioned = export->version
                                     ? g_strconcat(export->symbol, "@", export->version, NULL)
                                     : NULL;
    const char *names[] = {export->symbol, bare, full, versioned};
    bool matched = false;
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        matched |= is_ignored(list, names[i]);
    return matched;
}

static bool ignores_member(struct ignore_list *list, const struct finding *finding,
                           const struct change *change)
{
    const struct outline *sides[] = {finding->before, finding->after};
    bool matched = false;
    for (size_t i = 0; i < G_N_ELEMENTS(sides); i++) {
        if (!sides[i] || !change->members[i])
            continue;
        g_autofree char *path = title_of(sides[i])
                                    ? g_strconcat(title_of(sides[i]), ".", change->members[i], NULL)
                                    : NULL;
        matched |= is_ignored(list, path);
        matched |= outline_is_enum(sides[i]) && is_ignored(list, change->members[i]);
    }
    return matched;
}

/* A type's size and alignment follow from its members, so they go when all of those have gone. */
static bool follows_from_members(const struct change *change)
{
    return !change->members[0] && change->before && change->effect == EFFECT_ALTERED &&
           (g_str_equal(change->subject, "the size") ||
            g_str_equal(change->subject, "the alignment"));
}

static void drop_ignored(struct ignore_list *list, const struct finding *finding)
{
    GArray *changes = finding->changes;
    guint before = changes->len;
    bool whole = ignores_whole(list, finding), members_left = false;
    for (guint i = changes->len; i-- > 0;) {
        const struct change *change = &g_array_index(changes, struct change, i);
        if (ignores_member(list, finding, change) || whole)
            g_array_remove_index(changes, i);
        else
            members_left |= change->members[0] && change->effect > EFFECT_RENAMED;
    }
    for (guint i = changes->len < before && !members_left ? changes->len : 0; i-- > 0;)
        if (follows_from_members(&g_array_index(changes, struct change, i)))
            g_array_remove_index(changes, i);
    list->ignored += (int)(before - changes->len);
}

static void put_types(cJSON *json, const char *key, const GPtrArray *types)
{
    cJSON *array = json_put_array(json, key);
    EACH_POINTER(const struct outline, type, types)
        cJSON_AddItemToArray(array, outline_type_json(type));
}

static void put_finding(cJSON *json, const struct finding *finding)
{
    const struct export *export = finding->old_export;
    g_autofree char *symbol = export ? demangle(export->symbol, true) : NULL;
    json_put_text(json, "name",
                  export ? symbol : title_of(finding->after ? finding->after : finding->before));
    json_put_text(json, "kind", !export ? "type" : export->is_function ? "function" : "variable");
    bool breaking = false;
    EACH(const struct change, change, finding->changes)
        breaking |= change_is_breaking(change);
    json_put_flag(json, "breaking", breaking);
    cJSON *changes = json_put_array(json, "changes");
    EACH(const struct change, change, finding->changes) {
        g_autofree char *words = change_as_history(change);
        cJSON_AddItemToArray(changes, json_string(words));
    }
    if (export) {
        json_put(json, "old", export_json(export));
        json_put(json, "new",
                 finding->new_export ? export_json(finding->new_export) : cJSON_CreateNull());
    } else {
        json_put(json, "old", outline_type_json(finding->before));
        json_put(json, "new",
                 finding->after ? outline_type_json(finding->after) : cJSON_CreateNull());
    }
    cJSON *path = finding->path ? json_put_array(json, "path") : NULL;
    for (const struct path_step *step = finding->path; step; step = step->from)
        cJSON_InsertItemInArray(path, 0, json_string(step->text));
}

static bool check_comparable(const struct snapshot *before, const struct snapshot *after,
                             bool exported, GError **error)
{
    if (!exported && !before->exports && !after->exports)
        return true;
    if (!before->exports || !after->exports)
        return fail(error, ERROR_INPUT,
                    "the %s side is a plain snapshot, which has no exports to compare; write it "
                    "with 'typelink snapshot --exported'",
                    before->exports ? "new" : "old");
    return before->exports->len ||
           fail(error, ERROR_INPUT,
                "the old side exports nothing, so there is no interface to compare");
}

cJSON *diff_json(const struct snapshot *before, const struct snapshot *after,
                 struct diff_options options, GError **error)
{
    if (!check_comparable(before, after, options.exported, error))
        return NULL;
    const GPtrArray *ignores = options.ignores ? options.ignores : &(GPtrArray){0};
    g_autoptr(diff) found = diff_new(before, after);
    g_autofree bool *used = g_new0(bool, ignores->len);
    struct ignore_list ignoring = {ignores, used, 0};
    cJSON *json = cJSON_CreateObject();
    put_types(json, "added", found->added);
    EACH_POINTER(const struct export, export, found->added_exports)
        cJSON_AddItemToArray(json_get(json, "added"), export_json(export));
    put_types(json, "removed", found->removed);
    cJSON *list = json_put_array(json, "changed");
    EACH(const struct finding, finding, found->changed) {
        drop_ignored(&ignoring, finding);
        if (finding->changes->len)
            put_finding(json_push_object(list), finding);
    }
    if (options.headers && !before->has_headers && !after->has_headers)
        diff_note(found,
                  "--headers has no effect on two snapshot files; give it to 'typelink snapshot'");
    if (ignores->len) {
        json_put_int(json, "ignored", ignoring.ignored);
        cJSON *unused = json_put_array(json, "unused_ignores");
        for (guint i = 0; i < ignores->len; i++) {
            if (used[i])
                continue;
            cJSON_AddItemToArray(unused, json_string(ignores->pdata[i]));
            diff_note(found, "--ignore '%s' matches nothing that changed",
                      (const char *)ignores->pdata[i]);
        }
    }
    if (found->notes->len)
        json_put_texts(json, "notes", found->notes);
    return json;
}

GPtrArray *ignores_expand(const cJSON *arguments, const char *folder, GError **error)
{
    g_autoptr(GPtrArray) globs = g_ptr_array_new_with_free_func(g_free);
    const cJSON *argument;
    cJSON_ArrayForEach(argument, arguments) {
        g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
        if (!path_list_expand(folder, argument->valuestring, lines, error))
            return NULL;
        EACH_POINTER(char, line, lines) {
            char *comment = *argument->valuestring == '@' ? strstr(line, " #") : NULL;
            if (comment)
                *comment = '\0';
            if (*g_strstrip(line) && *line != '#')
                g_ptr_array_add(globs, g_strdup(line));
        }
    }
    return g_steal_pointer(&globs);
}
