#include "model/snapshot/abi.h"

#include <string.h>

static const char *class_name(const struct type_node *basic)
{
    switch (scalar_encoding(basic)) {
    case ENCODING_SIGNED:
        return "i";
    case ENCODING_BOOL:
        return "bool";
    case ENCODING_REAL: /* on x86-64, long double has the size of __float128 but not its form */
        return basic->bit_size > 64 && basic->name && strstr(basic->name, "double") ? "fl" : "f";
    case ENCODING_COMPLEX:
        return "fc";
    default:
        return "u";
    }
}

static struct type_node *scalar_named(struct type_graph *graph, const char *name)
{
    struct type_node *scalar = GRAPH_NEW(graph, struct type_node, 1);
    scalar->name = g_string_chunk_insert_const(graph->strings, name);
    scalar->bit_size =
        bits_or_unknown(g_ascii_strtoull(name + strcspn(name, G_CSET_DIGITS), NULL, 10));
    return scalar;
}

struct type_node *abi_scalar(struct type_graph *graph, const struct type_node *basic)
{
    char name[32];
    g_snprintf(name, sizeof name, "%s%" G_GINT64_FORMAT, class_name(basic),
               MAX(basic->bit_size, 0));
    return scalar_named(graph, name);
}

bool abi_is_floating(const struct type_node *scalar)
{
    return scalar->shape == SHAPE_BASIC && *scalar->name == 'f';
}

static void put_function(cJSON *json, const struct type_node *type)
{
    json_put(json, "result", abi_json(type->members[0].type));
    cJSON *parameters = json_put_array(json, "parameters");
    for (unsigned i = 1; i < type->member_count; i++)
        cJSON_AddItemToArray(parameters, abi_json(type->members[i].type));
    if (type->flags & ABI_VARIADIC)
        json_put_flag(json, "variadic", true);
    if (type->flags & ABI_METHOD)
        json_put_flag(json, "method", true);
    cJSON *spelled = type->members[0].name ? json_put_array(json, "spelled") : NULL;
    for (unsigned i = 0; spelled && i < type->member_count; i++)
        cJSON_AddItemToArray(spelled, json_string(type->members[i].name));
    if (type->encoding)
        json_put_int(json, "convention", type->encoding);
}

cJSON *abi_json(const struct type_node *type)
{
    if (!type || type->shape == SHAPE_BASIC)
        return json_string(type ? type->name : NULL);
    cJSON *json = cJSON_CreateObject();
    if (type->shape == SHAPE_FUNCTION) {
        put_function(json, type);
    } else if (type->shape == SHAPE_POINTER) {
        json_put(json, "pointer", abi_json(type->base));
    } else if (type->shape == SHAPE_ARRAY) {
        json_put(json, "array", abi_json(type->base));
        json_put_size(json, "count", type->members[0].bit_size);
    } else {
        json_put_text(json, type->shape == SHAPE_ENUM ? "enum" : "record", type->name);
        if (!type->origin)
            json_put_text(json, "opaque", type->flags & ABI_PRIVATE ? "private" : "declared");
    }
    if (type->vector)
        json_put_flag(json, "vector", true);
    if (type->bit_size > 0)
        json_put_int(json, "bits", type->bit_size);
    return json;
}

static void read_function(struct type_graph *graph, const cJSON *json, GPtrArray *references,
                          bool *valid, struct type_node *type)
{
    type->shape = SHAPE_FUNCTION;
    type->flags = (json_flag(json, "variadic") ? ABI_VARIADIC : 0) |
                  (json_flag(json, "method") && json_count(json, "parameters") ? ABI_METHOD : 0);
    type->encoding = json_int(json, "convention");
    type->members = GRAPH_NEW(graph, struct node_member, 1 + json_count(json, "parameters"));
    type->members[type->member_count++].type =
        abi_from_json(graph, json_get(json, "result"), references, valid);
    const cJSON *parameter;
    cJSON_ArrayForEach(parameter, json_get(json, "parameters"))
        type->members[type->member_count++].type =
            abi_from_json(graph, parameter, references, valid);
    unsigned position = 0;
    cJSON_ArrayForEach(parameter, json_get(json, "spelled"))
        if (position < type->member_count && cJSON_IsString(parameter))
            type->members[position++].name =
                g_string_chunk_insert_const(graph->strings, parameter->valuestring);
}

struct type_node *abi_from_json(struct type_graph *graph, const cJSON *json, GPtrArray *references,
                                bool *valid)
{
    if (!json || cJSON_IsNull(json))
        return NULL;
    if (cJSON_IsString(json))
        return scalar_named(graph, json->valuestring);
    struct type_node *type = GRAPH_NEW(graph, struct type_node, 1);
    type->bit_size = bits_or_unknown(json_int(json, "bits"));
    const char *label =
        json_text(json, "record") ? json_text(json, "record") : json_text(json, "enum");
    if (label) {
        type->shape = json_text(json, "record") ? SHAPE_RECORD : SHAPE_ENUM;
        type->name = g_string_chunk_insert_const(graph->strings, label);
        type->flags = g_strcmp0(json_text(json, "opaque"), "private") == 0 ? ABI_PRIVATE : 0;
        if (!json_has(json, "opaque"))
            g_ptr_array_add(references, type);
    } else if (json_get(json, "pointer")) {
        type->shape = SHAPE_POINTER;
        type->base = abi_from_json(graph, json_get(json, "pointer"), references, valid);
    } else if (json_get(json, "array")) {
        type->shape = SHAPE_ARRAY;
        type->vector = json_flag(json, "vector");
        type->base = abi_from_json(graph, json_get(json, "array"), references, valid);
        type->members = GRAPH_NEW(graph, struct node_member, type->member_count = 1);
        type->members->bit_size =
            json_has(json, "count") ? bits_or_unknown(json_int(json, "count")) : UNKNOWN;
    } else if (cJSON_IsArray(json_get(json, "parameters"))) {
        read_function(graph, json, references, valid, type);
    } else {
        *valid = false;
        return NULL;
    }
    return type;
}
