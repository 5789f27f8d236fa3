#include "daemon/query/objects.h"

#include "common/each.h"
#include "model/graph/spelling.h"

cJSON *location_json(struct location location)
{
    if (!location.file)
        return cJSON_CreateNull();
    cJSON *json = cJSON_CreateObject();
    json_put_text(json, "file", location.file);
    json_put_int(json, "line", location.line);
    return json;
}

cJSON *type_json(struct request *request, void *item)
{
    struct type *type = item;
    const struct layout *layout = type_layout(request->catalog, type);
    bool defined = type_is_defined(type);
    gint64 size = type->row.bit_size < 0 ? UNKNOWN : type->row.bit_size / 8;
    g_autoptr(GPtrArray) typedefs = type_typedefs(request->catalog, type);
    cJSON *json = cJSON_CreateObject();
    json_put_text(json, "id", id_text(type->row.id).digits);
    json_put_text(json, "name", type->row.name);
    json_put_text(json, "kind", type_kind_name(type->row.kind));
    json_put_flag(json, "defined", defined);
    json_put_size(json, "size", defined ? size : UNKNOWN);
    json_put_size(json, "align", defined ? layout->align : UNKNOWN);
    json_put_flag(json, "align_inferred", defined && layout->align > 0 && layout->align_inferred);
    json_put_size(json, "padding", layout->padding_bytes);
    json_put(json, "location", location_json(type_location(type)));
    json_put_int(json, "modules", defined ? type_modules(request->catalog, type)->len : 0);
    json_put_texts(json, "typedefs", typedefs);
    json_put_text(json, "origin", type->row.flags & TYPE_FROM_IR ? "ir" : "debug-info");
    json_put_flag(json, "system", type_is_system(type));
    if (!defined)
        json_put_size(json, "declared_size", size);
    return json;
}

cJSON *member_json(struct request *request, const struct member *member)
{
    g_autoptr(GPtrArray) targets = member_targets(request->catalog, member);
    const struct type *target = targets->len == 1 ? targets->pdata[0] : NULL;
    g_autofree char *type = member_declaration(request->catalog, member, NULL);
    cJSON *json = cJSON_CreateObject();
    json_put_text(json, "name", member_is_base(member) ? type : member->row.name);
    json_put_text(json, "kind", member_kind_name(member->row.kind));
    json_put_text(json, "type", type);
    json_put_text(json, "type_id", target ? id_text(target->row.id).digits : NULL);
    json_put_size(json, "bit_offset", member->row.bit_offset);
    json_put_size(json, "bit_size", member->row.bit_size);
    if (member->row.kind == MEMBER_ENUMERATOR || member->row.kind == MEMBER_VARIANT)
        json_put(json, "value", json_decimal(member->row.value));
    if (member->row.flags & MEMBER_BIT_FIELD)
        json_put_flag(json, "bit_field", true);
    if (member->row.flags & MEMBER_ALIGNED)
        json_put_int(json, "aligned", member->row.align);
    if (spelling_surrounds_name(member_node(request->catalog, member))) {
        g_autofree char *declaration =
            member_declaration(request->catalog, member, member->row.name);
        json_put_text(json, "declaration", declaration);
    }
    cJSON *candidates = targets->len > 1 ? json_put_array(json, "type_candidates") : NULL;
    for (guint i = 0; candidates && i < targets->len; i++) {
        const struct type *candidate = targets->pdata[i];
        cJSON_AddItemToArray(candidates, json_string(id_text(candidate->row.id).digits));
    }
    return json;
}

cJSON *type_json_with_layout(struct request *request, void *item)
{
    struct type *type = item;
    const struct layout *layout = type_layout(request->catalog, type);
    cJSON *json = type_json(request, type), *members = json_put_array(json, "members");
    EACH(const struct member, member, layout->members)
        cJSON_AddItemToArray(members, member_json(request, member));
    cJSON *holes = json_put_array(json, "holes");
    EACH(const struct hole, hole, layout->holes) {
        cJSON *entry = json_push_object(holes);
        json_put_int(entry, "bit_offset", hole->bit_offset);
        json_put_int(entry, "bit_size", hole->bit_size);
    }
    json_put_size(json, "tail_padding_bits", layout->tail_bits);
    json_put_flag(json, "packed", layout->packed);
    if (type->row.align)
        json_put_int(json, "aligned", type->row.align);
    json_put_flag(json, "typedef_named", type->row.flags & TYPE_TYPEDEF_NAMED);
    cJSON *definitions = json_put_array(json, "definitions");
    EACH(const struct definition, definition, type->definitions)
        if (definition_is_at_new_place(type, definition) && type_is_defined(type))
            cJSON_AddItemToArray(definitions, location_json(definition->location));
    return json;
}

cJSON *types_json(struct request *request, const GPtrArray *types)
{
    cJSON *array = cJSON_CreateArray();
    EACH_POINTER(struct type, type, types)
        cJSON_AddItemToArray(array, type_json(request, type));
    return array;
}

static void put_notices(cJSON *json, const char *key, const GArray *notices)
{
    cJSON *array = json_put_array(json, key);
    EACH(const struct notice, notice, notices) {
        cJSON *entry = json_push_object(array);
        json_put_text(entry, "path", notice->path);
        json_put_text(entry, "message", notice->message);
    }
}

cJSON *report_json(const struct ingest_report *report)
{
    cJSON *json = cJSON_CreateObject();
    json_put_int(json, "added", report->added);
    json_put_int(json, "replaced", report->replaced);
    json_put_int(json, "unchanged", report->unchanged);
    put_notices(json, "refused", report->refused);
    put_notices(json, "warnings", report->warnings);
    return json;
}
