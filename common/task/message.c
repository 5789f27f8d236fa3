#include "common/task/message.h"

#include <string.h>

struct message {
    GVariant *encoded;
    GPtrArray *lists, *words;
};

#define EACH_FIELD(field, shape) \
    for (const struct message_field *field = (shape)->fields; field->kind; field++)

/* Bytes travel as words: GVariant then aligns them, and checks an eighth as many elements. */
static GString *append_signature(GString *signature, const struct message_shape *shape)
{
    static const char *const letters[] = {
        [FIELD_FLAG] = "b",  [FIELD_32_BITS] = "u", [FIELD_64_BITS] = "t",
        [FIELD_TEXT] = "ms", [FIELD_WORDS] = "at",  [FIELD_LIST] = "a",
    };
    g_string_append_c(signature, '(');
    EACH_FIELD(field, shape) {
        g_string_append(signature, letters[field->kind]);
        if (field->kind == FIELD_LIST)
            append_signature(signature, field->element);
    }
    return g_string_append_c(signature, ')');
}

static GVariant *encode_list(const struct message_shape *element, const GArray *list)
{
    g_autoptr(GString) signature = append_signature(g_string_new("a"), element);
    GVariantBuilder elements;
    g_variant_builder_init(&elements, G_VARIANT_TYPE(signature->str));
    for (guint i = 0; list && i < list->len; i++)
        g_variant_builder_add_value(&elements,
                                    message_encode(element, list->data + i * element->size));
    return g_variant_builder_end(&elements);
}

static GVariant *encode_text(const char *text)
{
    GVariant *valid = text ? g_variant_new_take_string(g_utf8_make_valid(text, -1)) : NULL;
    return g_variant_new_maybe(G_VARIANT_TYPE_STRING, valid);
}

static GVariant *encode_words(GBytes *bytes)
{
    if (!bytes)
        return g_variant_new_array(G_VARIANT_TYPE_UINT64, NULL, 0);
    g_assert(g_bytes_get_size(bytes) % sizeof(guint64) == 0);
    return g_variant_new_from_bytes(G_VARIANT_TYPE("at"), bytes, true);
}

static GVariant *encode_field(const struct message_field *field, const void *at)
{
    switch (field->kind) {
    case FIELD_FLAG:
        return g_variant_new_boolean(*(const bool *)at);
    case FIELD_32_BITS:
        return g_variant_new_uint32(*(const guint32 *)at);
    case FIELD_64_BITS:
        return g_variant_new_uint64(*(const guint64 *)at);
    case FIELD_TEXT:
        return encode_text(*(const char *const *)at);
    case FIELD_WORDS:
        return encode_words(*(GBytes *const *)at);
    default:
        return encode_list(field->element, *(GArray *const *)at);
    }
}

GVariant *message_encode(const struct message_shape *shape, const void *value)
{
    GVariantBuilder fields;
    g_variant_builder_init(&fields, G_VARIANT_TYPE_TUPLE);
    EACH_FIELD(field, shape)
        g_variant_builder_add_value(&fields,
                                    encode_field(field, (const char *)value + field->offset));
    return g_variant_builder_end(&fields);
}

static void decode_struct(struct message *owner, const struct message_shape *shape,
                          GVariant *encoded, char *value);

static GArray *decode_list(struct message *owner, const struct message_shape *element,
                           GVariant *encoded)
{
    GArray *list = g_array_new(false, true, element->size);
    g_ptr_array_add(owner->lists, g_array_set_size(list, g_variant_n_children(encoded)));
    for (guint i = 0; i < list->len; i++) {
        g_autoptr(GVariant) child = g_variant_get_child_value(encoded, i);
        decode_struct(owner, element, child, list->data + i * element->size);
    }
    return list;
}

static void decode_field(struct message *owner, const struct message_field *field,
                         GVariant *encoded, void *at)
{
    switch (field->kind) {
    case FIELD_FLAG:
        *(bool *)at = g_variant_get_boolean(encoded);
        break;
    case FIELD_32_BITS:
        *(guint32 *)at = g_variant_get_uint32(encoded);
        break;
    case FIELD_64_BITS:
        *(guint64 *)at = g_variant_get_uint64(encoded);
        break;
    case FIELD_TEXT:
        g_variant_get(encoded, "m&s", at);
        break;
    case FIELD_WORDS:
        g_ptr_array_add(owner->words, *(GBytes **)at = g_variant_get_data_as_bytes(encoded));
        break;
    default:
        *(GArray **)at = decode_list(owner, field->element, encoded);
    }
}

static void decode_struct(struct message *owner, const struct message_shape *shape,
                          GVariant *encoded, char *value)
{
    EACH_FIELD(field, shape) {
        g_autoptr(GVariant) child = g_variant_get_child_value(encoded, field - shape->fields);
        decode_field(owner, field, child, value + field->offset);
    }
}

struct message *message_decode(const struct message_shape *shape, GVariant *encoded, void *value)
{
    g_autoptr(GString) signature = append_signature(g_string_new(NULL), shape);
    if (!g_variant_is_of_type(encoded, G_VARIANT_TYPE(signature->str)))
        return NULL;
    struct message *owner = g_new(struct message, 1);
    *owner = (struct message){g_variant_ref_sink(encoded),
                              g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
                              g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref)};
    decode_struct(owner, shape, encoded, memset(value, 0, shape->size));
    return owner;
}

void message_free(struct message *message)
{
    if (!message)
        return;
    g_ptr_array_unref(message->lists);
    g_ptr_array_unref(message->words);
    g_variant_unref(message->encoded);
    g_free(message);
}
