#include "worker/evaluate/decode.h"

#include <string.h>

#include "worker/evaluate/elements.h"
#include "worker/evaluate/value/scalar.h"

static cJSON *decode_value(struct decoder *decoder, struct type_node *type, guint64 bit,
                           unsigned field_bits);

void decoding_note(struct decoding *decoding, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!g_ptr_array_find_with_equal_func(decoding->notes, text, g_str_equal, NULL))
        g_ptr_array_add(decoding->notes, g_steal_pointer(&text));
}

/* The width in bytes of a character type, or 0. */
static unsigned character_width(struct type_node *type, enum text_test *test)
{
    static const char *const characters[] = {"char",     "wchar_t",  "char8_t",
                                             "char16_t", "char32_t", NULL};
    const struct type_node *bare = node_bare(type);
    if (!bare || bare->shape != SHAPE_BASIC || bare->bit_size < 8 || bare->bit_size > 32)
        return 0;
    *test = TEXT_PRINTABLE;
    for (struct type_node *at = type; at; at = at == bare ? NULL : at->base) {
        if (at->name && g_strv_contains(characters, at->name))
            return bare->bit_size / 8;
        if (at->name && strchr(at->name, '8')) /* uint8_t, u8 and their like hold numbers */
            return 0;
    }
    *test = TEXT_TERMINATED;
    return bare->bit_size == 8 && bare->name && g_str_has_suffix(bare->name, "signed char");
}

/* Without typedefs and qualifiers, and if it is only declared, as another module defines it. */
static struct type_node *definition_of(struct decoder *decoder, struct type_node *type)
{
    struct decoding *shared = decoder->shared;
    type = node_bare(type);
    if (!type || type->shape != SHAPE_RECORD || type->flags & TYPE_DEFINED)
        return type;
    struct unit *unit = g_hash_table_lookup(shared->definers, ID_KEY(type->key));
    struct debug_view *view = unit ? unit_debug(shared->memory->units, unit) : NULL;
    struct type_node *found = view ? debug_view_definition(view, type->key) : NULL;
    if (found && (type->bit_size <= 0 || found->bit_size == type->bit_size))
        return found;
    if (!unit)
        g_hash_table_add(shared->missing, ID_KEY(type->key));
    decoding_note(shared,
                  "no module's debug info has the fields of %s; compile with -fstandalone-debug",
                  type->qualified_name ? type->qualified_name : "a class");
    return type;
}

/* The bytes that the initialiser gives to a flexible array at `offset`. */
static guint64 flexible_size(const struct target_machine *target, LLVMTypeRef type, guint64 offset)
{
    if (!type || LLVMGetTypeKind(type) != LLVMStructTypeKind)
        return 0;
    for (guint64 i = 0; i < type_part_count(type); i++) {
        guint64 start = type_part_offset(target, type, i),
                size = LLVMABISizeOfType(target->layout, type_part(type, i));
        if (start == offset)
            return size;
        if (start < offset && offset < start + size)
            return flexible_size(target, type_part(type, i), offset - start);
    }
    return 0;
}

/* In bits: one step along this dimension. */
static guint64 stride_of(const struct type_node *array, const struct type_node *element,
                         unsigned dimension)
{
    guint64 stride = MAX(element->bit_size, 0);
    for (unsigned i = dimension + 1; i < array->member_count; i++)
        stride *= MAX(array->members[i].bit_size, 0);
    return stride;
}

/* What is left of an array after so many indexes. */
struct array_level {
    struct type_node *array, *element;
    unsigned dimension;
};

static cJSON *decode_level(struct decoder *decoder, const void *type, guint64 bit);

static cJSON *decode_array(struct decoder *decoder, struct type_node *array, unsigned dimension,
                           guint64 bit)
{
    struct type_node *element = definition_of(decoder, array->base);
    if (!element || dimension >= array->member_count || dimension > DEEPEST_TYPE)
        return decoder_outside(decoder);
    guint64 stride = stride_of(array, element, dimension);
    gint64 count = array->members[dimension].bit_size;
    if (count < 0 && stride)
        count = 8 *
                (bit ? flexible_size(decoder->target, decoder->ir_type, bit / 8)
                     : decoder->image->size) /
                stride;
    count = MAX(count, 0);
    bool last = dimension + 1 == array->member_count;
    enum text_test test;
    unsigned width = last && count && !array->vector ? character_width(array->base, &test) : 0;
    cJSON *json =
        width && image_holds(decoder->image, bit / 8, (guint64)MIN(count, G_MAXINT32) * width)
            ? text_json(decoder->image, bit / 8, count, width, test)
            : NULL;
    if (json)
        return json;
    struct array_level inner = {array, element, dimension + 1};
    return decode_elements(decoder,
                           &(struct element_row){count, bit, stride, decode_level, &inner});
}

static cJSON *decode_level(struct decoder *decoder, const void *type, guint64 bit)
{
    const struct array_level *level = type;
    return level->dimension == level->array->member_count
               ? decode_value(decoder, level->element, bit, 0)
               : decode_array(decoder, level->array, level->dimension, bit);
}

/* The debug info tells where the vtable keeps the base's offset. UNKNOWN when it is not there. */
static gint64 virtual_base_bit(struct decoder *decoder, const struct node_member *base, guint64 bit)
{
    const struct target_machine *target = decoder->target;
    unsigned word = LLVMPointerSize(target->layout);
    guint64 at;
    struct address address;
    if (!decoder_holds_bits(decoder, bit, word * 8) ||
        !address_of(target, decoder_read_integer(decoder, bit, word * 8).constant, &address) ||
        !address.base)
        return UNKNOWN;
    address.offset -= (gint64)base->vtable_slot;
    const struct image *vtable =
        memory_for_reading(decoder->shared->memory,
                           address_constant(target, address, LLVMTypeOf(address.base)), word, &at);
    LLVMValueRef offset = vtable ? image_read_bits(vtable, at * 8, word * 8).constant : NULL;
    return offset ? (gint64)(bit + (guint64)LLVMConstIntGetSExtValue(offset) * 8) : UNKNOWN;
}

/* One object of JSON, which also takes the fields of bases and of anonymous members. */
struct fields {
    cJSON *json;
    const struct type_node *complete;
    GHashTable *virtual_bases; /* that have been put */
};

static bool has_own_field(const struct type_node *record, const char *name)
{
    EACH_RECORD(const struct node_member, member, record->members, record->member_count)
        if (member->kind == MEMBER_FIELD && g_strcmp0(member->name, name) == 0)
            return true;
    return false;
}

static void put_field(struct decoder *decoder, struct fields *fields, const struct type_node *owner,
                      const struct node_member *member, guint64 bit)
{
    gsize length = decoder->path->len;
    bool hidden = owner != fields->complete && (has_own_field(fields->complete, member->name) ||
                                                json_get(fields->json, member->name));
    g_string_append_c(decoder->path, '.');
    if (hidden)
        g_string_append_printf(decoder->path, "%s::", owner->name ? owner->name : "");
    g_string_append(decoder->path, member->name);
    while (hidden && json_get(fields->json, decoder->path->str + length + 1))
        g_string_append_c(decoder->path, '\''); /* the same base, inherited twice */
    cJSON *value =
        decode_value(decoder, member->type, bit, member->bit_field ? member->bit_size : 0);
    cJSON_AddItemToObject(fields->json, decoder->path->str + length + 1, value);
    g_string_truncate(decoder->path, length);
}

/* The variant of a Rust enum that its tag, the first member, selects. */
static const struct node_member *chosen_variant(struct decoder *decoder,
                                                const struct type_node *record, guint64 bit)
{
    const struct node_member *tag = record->members, *fallback = NULL;
    LLVMValueRef number =
        tag->kind == MEMBER_FIELD && tag->bit_size > 0 && tag->bit_size <= 128 &&
                decoder_holds_bits(decoder, bit + tag->bit_offset, tag->bit_size)
            ? image_read_bits(decoder->image, bit + tag->bit_offset, tag->bit_size).constant
            : NULL;
    const struct type_node *scalar = node_bare(tag->type);
    bool is_signed = scalar && scalar->encoding == ENCODED_SIGNED;
    g_autofree char *digits = number ? integer_digits(decoder->target, number, is_signed) : NULL;
    EACH_RECORD(const struct node_member, member, record->members, record->member_count) {
        if (member->kind == MEMBER_VARIANT && !member->value)
            fallback = member;
        else if (member->kind == MEMBER_VARIANT && g_strcmp0(member->value, digits) == 0)
            return member;
    }
    return fallback;
}

static void put_fields(struct decoder *decoder, struct fields *fields,
                       const struct type_node *record, guint64 bit)
{
    if (!node_is_record(record) || !record->member_count || decoder->depth > DEEPEST_TYPE ||
        decoder->parts++ > MOST_PARTS)
        return;
    bool tagged = record->members[record->member_count - 1].kind == MEMBER_VARIANT;
    const struct node_member *variant = tagged ? chosen_variant(decoder, record, bit) : NULL;
    decoder->depth++;
    decoder->unions += record->tag == TAG_UNION;
    EACH_RECORD(const struct node_member, member, record->members, record->member_count) {
        if (member->kind == MEMBER_VPTR || !member->type || (tagged && member != variant))
            continue;
        gint64 at = member->kind == MEMBER_VIRTUAL_BASE ? virtual_base_bit(decoder, member, bit)
                                                        : (gint64)(bit + member->bit_offset);
        if (member->name && member->kind != MEMBER_BASE && member->kind != MEMBER_VIRTUAL_BASE) {
            put_field(decoder, fields, record, member, at);
            continue;
        }
        const struct type_node *inner = definition_of(decoder, member->type);
        if (at == UNKNOWN)
            cJSON_Delete(decoder_unknown(
                decoder, "the place of a virtual base is in a vtable that no module defines"));
        else if (inner && (member->kind != MEMBER_VIRTUAL_BASE ||
                           g_hash_table_add(fields->virtual_bases, ID_KEY(inner->key))))
            put_fields(decoder, fields, inner, at);
    }
    decoder->unions -= record->tag == TAG_UNION;
    decoder->depth--;
}

static cJSON *decode_record(struct decoder *decoder, const struct type_node *record, guint64 bit)
{
    if (record->flags & TYPE_DEFINED) {
        g_autoptr(GHashTable) virtual_bases = id_table_new(NULL);
        struct fields fields = {cJSON_CreateObject(), record, virtual_bases};
        put_fields(decoder, &fields, record, bit);
        return fields.json;
    }
    /* Its fields cannot be shown, but it still matters whether they are known. */
    if (record->bit_size > 0 && decoder_holds_bits(decoder, bit, record->bit_size))
        EACH_RECORD(const struct cell, cell, decoder->image->cells + bit / 8,
                    (size_t)record->bit_size / 8)
            if (cell->kind == CELL_UNKNOWN)
                return decoder_unknown(decoder, cell->blocker);
    return cJSON_CreateNull();
}

static cJSON *decode_value(struct decoder *decoder, struct type_node *type, guint64 bit,
                           unsigned field_bits)
{
    type = definition_of(decoder, type);
    if (!type || decoder->depth > DEEPEST_TYPE)
        return decoder_outside(decoder);
    if (type->shape == SHAPE_RECORD)
        return decode_record(decoder, type, bit);
    if (type->shape == SHAPE_ARRAY) {
        decoder->depth++;
        cJSON *json = decode_array(decoder, type, 0, bit);
        decoder->depth--;
        return json;
    }
    return decode_leaf(decoder, type, bit, field_bits);
}

static cJSON *decode_ir(struct decoder *decoder, const void *ir_type, guint64 bit)
{
    LLVMTypeRef type = (LLVMTypeRef)ir_type;
    guint64 offset = bit / 8;
    if (!type_is_aggregate(type))
        return decode_ir_leaf(decoder, type, offset);
    guint64 count = type_part_count(type);
    bool of_bytes = LLVMGetTypeKind(type) == LLVMArrayTypeKind &&
                    LLVMGetElementType(type) == LLVMInt8TypeInContext(decoder->target->context);
    if (!image_holds(decoder->image, offset,
                     count ? type_part_offset(decoder->target, type, count - 1) : 0))
        return decoder_outside(decoder);
    cJSON *json = of_bytes ? text_json(decoder->image, offset, count, 1, TEXT_TERMINATED) : NULL;
    if (json)
        return json;
    if (LLVMGetTypeKind(type) == LLVMArrayTypeKind)
        return decode_elements(decoder,
                               &(struct element_row){count, bit,
                                                     8 * type_part_offset(decoder->target, type, 1),
                                                     decode_ir, LLVMGetElementType(type)});
    json = cJSON_CreateArray();
    for (guint64 i = 0; i < count && decoder->parts++ < MOST_PARTS; i++)
        cJSON_AddItemToArray(json, decode_ir(decoder, type_part(type, i),
                                             bit + 8 * type_part_offset(decoder->target, type, i)));
    return json;
}

struct decoded decode(struct decoding *decoding, const struct image *image, struct type_node *type,
                      LLVMTypeRef ir_type)
{
    g_autoptr(GString) path = g_string_new(NULL);
    struct decoder decoder = {decoding, image->target, image,
                              ir_type,  path,          .result.enumerators = cJSON_CreateObject()};
    const struct type_node *defined = definition_of(&decoder, type);
    bool shapeless = !defined || (node_is_record(defined) && !(defined->flags & TYPE_DEFINED));
    decoder.result.value =
        shapeless && ir_type ? decode_ir(&decoder, ir_type, 0) : decode_value(&decoder, type, 0, 0);
    if (decoder.parts > MOST_PARTS) {
        cJSON_Delete(decoder.result.value);
        decoder.result.value = decoder_unknown(&decoder, "it has too many parts to be listed");
    }
    return decoder.result;
}
