/* Writes a snapshot: a line for each type and each member, so that a change makes a small diff. */
#include <string.h>

#include "common/each.h"
#include "common/io.h"
#include "model/snapshot/snapshot.h"

static cJSON *head_json(const struct outline *outline)
{
    cJSON *json = cJSON_CreateObject();
    json_put_text(json, "name", outline->name);
    json_put_text(json, "kind", outline->kind);
    json_put_size(json, "size", outline->size);
    json_put_size(json, "align", outline->align);
    json_put_size(json, "padding", outline->padding);
    json_put_text(json, "id", outline->id);
    if (outline->from_ir)
        json_put_text(json, "origin", "ir");
    return json;
}

cJSON *outline_type_json(const struct outline *outline)
{
    cJSON *json = head_json(outline);
    if (!outline->from_ir)
        json_put_text(json, "origin", "debug-info");
    json_put_flag(json, "defined", true);
    cJSON *location =
        json_put(json, "location", outline->file ? cJSON_CreateObject() : cJSON_CreateNull());
    if (outline->file) {
        json_put_text(location, "file", outline->file);
        json_put_int(location, "line", outline->line);
    }
    json_put_size(json, "modules", outline->modules);
    if (outline->typedefs)
        json_put_texts(json, "typedefs", outline->typedefs);
    else
        json_put(json, "typedefs", cJSON_CreateNull());
    return json;
}

static cJSON *member_line(const struct outline_member *member)
{
    cJSON *json = cJSON_CreateObject();
    json_put_text(json, "name", member->name);
    if (strcmp(member->kind, "field") != 0)
        json_put_text(json, "kind", member->kind);
    if (member->type)
        json_put_text(json, "type", member->type);
    if (member->resolved)
        json_put_text(json, "resolved", member->resolved);
    if (member->bit_offset >= 0)
        json_put_int(json, "bit_offset", member->bit_offset);
    if (member->bit_size >= 0)
        json_put_int(json, "bit_size", member->bit_size);
    if (member->value)
        json_put(json, "value", json_decimal(member->value));
    if (member->in_union)
        json_put_flag(json, "in_union", true);
    return json;
}

static void append_type(GString *text, const struct outline *outline, bool for_file)
{
    g_autoptr(cJSON) head = for_file ? head_json(outline) : outline_type_json(outline);
    json_append(text, head);
    g_string_truncate(text, text->len - strlen("}"));
    g_string_append(text, ",\"members\":[");
    EACH(const struct outline_member, member, outline->members) {
        g_autoptr(cJSON) line = member_line(member);
        g_string_append(text, for_file ? "\n  " : "");
        json_append(text, line);
        g_string_append_c(text, ',');
    }
    g_string_truncate(text, text->len - (outline->members->len > 0));
    g_string_append(text, for_file ? "\n]}" : "]}");
}

static GString *snapshot_text(const struct snapshot *snapshot, bool for_file)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "{\"format\":\"%s\",\"version\":%d,\"types\":[", SNAPSHOT_FORMAT,
                    SNAPSHOT_VERSION);
    EACH_POINTER(const struct outline, outline, snapshot->types) {
        g_string_append(text, for_file ? "\n" : "");
        append_type(text, outline, for_file);
        g_string_append_c(text, ',');
    }
    g_string_truncate(text, text->len - (snapshot->types->len > 0));
    return g_string_append(text, for_file ? "\n]}\n" : "]}");
}

cJSON *snapshot_json(const struct snapshot *snapshot)
{
    return json_verbatim(snapshot_text(snapshot, false));
}

cJSON *snapshot_save(const struct snapshot *snapshot, const char *path, GError **error)
{
    g_autoptr(GString) text = snapshot_text(snapshot, true);
    if (!io_replace_file(path, text->str, text->len, error))
        return NULL;
    cJSON *result = cJSON_CreateObject();
    json_put_text(result, "output", path);
    json_put_int(result, "types", snapshot->types->len);
    return result;
}
