/* accesses. */
#include "daemon/query/methods.h"

#include <string.h>

#include "daemon/analysis/accesses.h"
#include "daemon/analysis/constant.h"
#include "daemon/query/field.h"
#include "daemon/query/objects.h"

/* A whole number that a double cannot hold is a string. */
static cJSON *value_json(const struct bit_effect *effect)
{
    g_autofree char *text = effect_value_text(effect);
    return text && strpbrk(text, ".e") ? json_verbatim(g_string_new(text)) : json_decimal(text);
}

static cJSON *initializer_json(G_GNUC_UNUSED struct request *request, void *item)
{
    const struct access *access = item;
    bool is_text = access->effect.flags & EFFECT_TEXT;
    cJSON *json = cJSON_CreateObject();
    json_put_text(json, "global", access->function);
    json_put_text(json, "field", access->field);
    json_put(json, "value", value_json(&access->effect));
    json_put(json, "location", location_json(access->location));
    json_put_text(json, "type_id", id_text(access->type->row.id).digits);
    if (access->target)
        json_put_text(json, is_text ? "text" : "points_to", access->target);
    if (access->ambiguous)
        json_put_flag(json, "ambiguous", true);
    return json;
}

static cJSON *access_json(G_GNUC_UNUSED struct request *request, void *item)
{
    const struct access *access = item;
    cJSON *json = cJSON_CreateObject();
    json_put_text(json, "function", access->function);
    json_put_text(json, "field", access->field);
    json_put_text(json, "access", access_kind_name(access->kind));
    json_put_flag(json, "whole", access->whole);
    json_put(json, "location", location_json(access->location));
    json_put_size(json, "column", access->column ? (gint64)access->column : UNKNOWN);
    json_put_text(json, "type_id", id_text(access->type->row.id).digits);
    json_put_text(json, "operation", operation_name(access->effect.operation));
    json_put(json, "value", value_json(&access->effect));
    json_put_flag(json, "atomic", access->effect.flags & EFFECT_ATOMIC);
    if (access->ambiguous)
        json_put_flag(json, "ambiguous", true);
    if (access->bit_offset != UNKNOWN)
        json_put_int(json, "bit_offset", access->bit_offset);
    return json;
}

static bool is_wanted(const struct request *request, enum access_kind kind)
{
    bool reads = json_flag(request->params, "reads"), writes = json_flag(request->params, "writes");
    return (!reads && !writes) || (reads && kind == ACCESS_READ) ||
           (writes && kind == ACCESS_WRITE);
}

static void add_wanted(const struct request *request, const GArray *accesses, GArray *list)
{
    EACH(const struct access, access, accesses)
        if (is_wanted(request, access->kind))
            g_array_append_vals(list, access, 1);
}

/* The enum that the field is, or NULL. */
static struct type *enum_of_field(struct catalog *catalog, struct type *type, const char *path)
{
    const struct field *field = path ? type_field(catalog, type, path) : NULL;
    struct type *target = field ? member_target(catalog, field->member) : NULL;
    return target && target->row.kind == TYPE_ENUM ? target : NULL;
}

static bool apply_constant(struct request *request, const char *name, struct type *own,
                           void (*keep)(GArray *, guint64), const struct accesses *all,
                           GError **error)
{
    guint64 constant;
    if (!json_has(request->params, name))
        return true;
    if (!catalog_constant(request->catalog, json_get(request->params, name)->valuestring, own,
                          &constant, error))
        return false;
    keep(all->list, constant);
    keep(all->initializers, constant);
    return true;
}

cJSON *answer_accesses(struct request *request, GError **error)
{
    const char *field;
    g_autoptr(GPtrArray) types = request_field_types(request, &field, error);
    g_autoptr(GPtrArray) owners = types ? request_field_owners(request, types, field, error) : NULL;
    if (!owners)
        return NULL;
    g_autoptr(GHashTable) by_type = catalog_accesses_by_type(request->catalog, owners, field, NULL);
    g_autoptr(GArray) list = ARRAY_OF(struct access), initializers = ARRAY_OF(struct access);
    struct accesses all = {list, initializers, PRECISION_EXACT};
    bool fields_known = true;
    EACH_POINTER(struct type, type, owners) {
        const struct accesses *found = g_hash_table_lookup(by_type, type);
        all.precision = MAX(all.precision, found->precision);
        fields_known &= type_has_known_fields(type);
        add_wanted(request, found->list, list);
        add_wanted(request, found->initializers, initializers);
    }
    if (owners->len > 1) {
        accesses_normalize(list);
        accesses_normalize(initializers);
    }
    struct type *own = enum_of_field(request->catalog, owners->pdata[0], field);
    if (!apply_constant(request, "mask", own, accesses_keep_touching, &all, error) ||
        !apply_constant(request, "value", own, accesses_keep_assigning, &all, error))
        return NULL;
    cJSON *result = cJSON_CreateObject();
    request_put_array(request, result, "accesses", list, access_json);
    request_put_second_array(request, result, "initializers", "total_initializers", initializers,
                             initializer_json);
    json_put_text(result, "precision", precision_name(all.precision));
    result_note_inferred(result, all.precision);
    if (!fields_known)
        result_note(result, "no debug info names this type's fields, so only offsets are known; "
                            "compile with -g -fstandalone-debug");
    result_note_missing_debug_info(request, result);
    return result;
}
