#include "worker/evaluate/leaf.h"

#include <string.h>

#include "model/name.h"
#include "worker/evaluate/value/scalar.h"
#include "worker/llvm/ir/walk.h"

enum { WIDEST_SCALAR = 1 << 16 };

static char *global_name(struct units *units, LLVMValueRef global)
{
    di_node variable = LLVMIsAGlobalVariable(global) ? debug_variable_of(global) : NULL;
    struct unit *unit = variable ? unit_of(units, global) : NULL;
    const char *name = unit ? source_variable_name(&unit_debug(units, unit)->scan, variable) : NULL;
    return name ? g_strdup(name) : demangle(ir_name(global), false);
}

cJSON *decoder_unknown(struct decoder *decoder, const char *blocker)
{
    /* Where one member of a union is an address, the others have no value to miss. */
    if (!decoder->result.blocker && !(decoder->unions && blocker == part_of_address))
        decoder->result.blocker = blocker;
    return cJSON_CreateNull();
}

bool decoder_holds_bits(const struct decoder *decoder, guint64 bit, guint64 bits)
{
    return image_holds(decoder->image, bit / 8, (bit % 8 + bits + 7) / 8);
}

cJSON *decoder_outside(struct decoder *decoder)
{
    return decoder_unknown(decoder, "its debug info does not fit its storage");
}

static cJSON *literal_json(struct decoder *decoder, struct address address)
{
    LLVMValueRef base = address.base;
    if (!LLVMIsAGlobalVariable(base) || LLVMGetLinkage(base) != LLVMPrivateLinkage ||
        !LLVMIsGlobalConstant(base))
        return NULL;
    LLVMTypeRef type = LLVMGlobalGetValueType(base);
    if (LLVMGetTypeKind(type) != LLVMArrayTypeKind ||
        LLVMGetTypeKind(LLVMGetElementType(type)) != LLVMIntegerTypeKind)
        return NULL;
    bool from_clang = g_str_has_prefix(ir_name(base), ".str");
    unsigned width = LLVMGetIntTypeWidth(LLVMGetElementType(type)) / 8;
    const struct image *image = memory_object(decoder->shared->memory, base)->image;
    if (!width || width > (from_clang ? 4 : 1) || !image_holds(image, address.offset, width))
        return NULL;
    return text_json(image, address.offset, (image->size - address.offset) / width, width,
                     from_clang ? TEXT_ANY : TEXT_PRINTABLE);
}

static cJSON *address_json(struct decoder *decoder, LLVMValueRef constant)
{
    struct address address;
    g_autoptr(GString) text = g_string_new(NULL);
    g_autofree char *name = NULL;
    if (!address_of(decoder->target, constant, &address)) {
        name = constant_text(constant);
    } else if (!address.base) {
        g_string_printf(text, "%" G_GUINT64_FORMAT, (guint64)address.offset);
        return address.offset ? json_decimal(text->str) : cJSON_CreateNull();
    } else {
        cJSON *literal = literal_json(decoder, address);
        if (literal)
            return literal;
        name = global_name(decoder->shared->memory->units, address.base);
        g_string_append_c(text, '&');
    }
    g_string_append(text, name);
    if (*text->str == '&' && address.offset)
        g_string_append_printf(text, "%+" G_GINT64_FORMAT, address.offset);
    g_autofree char *valid = g_utf8_make_valid(text->str, -1);
    return json_string(valid);
}

struct known_value decoder_read_integer(struct decoder *decoder, guint64 bit, unsigned bits)
{
    if ((bit | bits) % 8)
        return image_read_bits(decoder->image, bit, bits);
    return image_read(decoder->image, bit / 8,
                      LLVMIntTypeInContext(decoder->target->context, bits));
}

static cJSON *scalar_json(struct decoder *decoder, struct known_value value, enum encoding encoding)
{
    if (!value.constant)
        return decoder_unknown(decoder, value.blocker);
    if (LLVMIsAConstantFP(value.constant)) {
        bool rounded = false;
        cJSON *json = real_json(value.constant, &rounded);
        if (rounded)
            decoding_note(decoder->shared, "floating-point numbers are rounded to double");
        return json;
    }
    if (!LLVMIsAConstantInt(value.constant))
        return address_json(decoder, value.constant);
    g_autofree char *digits =
        integer_digits(decoder->target, value.constant, encoding == ENCODING_SIGNED);
    bool is_flag = encoding == ENCODING_BOOL && !digits[1] && *digits <= '1';
    return is_flag ? cJSON_CreateBool(*digits == '1') : json_decimal(digits);
}

static LLVMTypeRef real_type(const struct decoder *decoder, const char *name, unsigned bits)
{
    LLVMContextRef context = decoder->target->context;
    const char *triple = LLVMGetTarget(decoder->shared->memory->scratch);
    bool quad = strstr(name, "128");
    if (bits == 16)
        return strstr(name, "bf16") ? LLVMBFloatTypeInContext(context)
                                    : LLVMHalfTypeInContext(context);
    if (bits == 32 || bits == 64)
        return bits == 32 ? LLVMFloatTypeInContext(context) : LLVMDoubleTypeInContext(context);
    if (!quad && bits >= 80 && (g_str_has_prefix(triple, "x86_64") || strstr(triple, "86-")))
        return LLVMX86FP80TypeInContext(context);
    if (bits == 128 && (strstr(name, "ibm") || (!quad && g_str_has_prefix(triple, "powerpc"))))
        return LLVMPPCFP128TypeInContext(context);
    return bits == 128 ? LLVMFP128TypeInContext(context) : NULL;
}

static cJSON *decode_real(struct decoder *decoder, const struct type_node *type, guint64 bit,
                          unsigned bits)
{
    LLVMTypeRef real = real_type(decoder, type->name ? type->name : "", bits);
    if (!real)
        return decoder_outside(decoder);
    return scalar_json(decoder, image_read(decoder->image, bit / 8, real), ENCODING_REAL);
}

static cJSON *decode_basic(struct decoder *decoder, struct type_node *type, guint64 bit,
                           unsigned bits)
{
    enum encoding encoding = scalar_encoding(type);
    if (encoding == ENCODING_REAL)
        return decode_real(decoder, type, bit, bits);
    if (encoding != ENCODING_COMPLEX)
        return scalar_json(decoder, decoder_read_integer(decoder, bit, bits), encoding);
    cJSON *json = cJSON_CreateObject();
    json_put(json, "real", decode_real(decoder, type, bit, bits / 2));
    json_put(json, "imag", decode_real(decoder, type, bit + bits / 2, bits / 2));
    return json;
}

static cJSON *decode_pointer(struct decoder *decoder, const struct type_node *type, guint64 bit,
                             unsigned bits)
{
    unsigned word = LLVMPointerSize(decoder->target->layout) * 8;
    bool to_member = type->tag == TAG_PTR_TO_MEMBER;
    if (to_member && bits == 2 * word) {
        cJSON *json = cJSON_CreateObject();
        json_put(json, "function", decode_pointer(decoder, type, bit, word));
        json_put(json, "adjustment", decode_pointer(decoder, type, bit + word, word));
        return json;
    }
    struct known_value value = decoder_read_integer(decoder, bit, bits);
    if (value.constant && !to_member && LLVMIsNull(value.constant))
        return cJSON_CreateNull();
    return scalar_json(decoder, value, to_member ? ENCODING_SIGNED : ENCODING_UNSIGNED);
}

static cJSON *decode_enum(struct decoder *decoder, struct type_node *type, guint64 bit,
                          unsigned bits)
{
    struct type_node *base = node_bare(type->base);
    enum encoding encoding = base ? scalar_encoding(base) : ENCODING_SIGNED;
    struct known_value value = decoder_read_integer(decoder, bit, bits);
    if (value.constant && LLVMIsAConstantInt(value.constant)) {
        g_autofree char *digits =
            integer_digits(decoder->target, value.constant, encoding == ENCODING_SIGNED);
        EACH_RECORD(const struct node_member, member, type->members, type->member_count)
            if (g_strcmp0(member->value, digits) == 0) {
                cJSON_AddStringToObject(decoder->result.enumerators, decoder->path->str,
                                        member->name);
                break;
            }
    }
    return scalar_json(decoder, value, encoding == ENCODING_SIGNED ? encoding : ENCODING_UNSIGNED);
}

cJSON *decode_leaf(struct decoder *decoder, struct type_node *type, guint64 bit,
                   unsigned field_bits)
{
    bool is_null_type = g_strcmp0(type->name, "decltype(nullptr)") == 0;
    gint64 bits = field_bits ? field_bits : type->bit_size;
    if (!bits && (type->shape == SHAPE_POINTER || is_null_type))
        bits = LLVMPointerSize(decoder->target->layout) * 8;
    if (!bits) /* Rust's () */
        return cJSON_CreateObject();
    if (bits < 0 || bits > WIDEST_SCALAR || !decoder_holds_bits(decoder, bit, bits))
        return decoder_outside(decoder);
    if (type->shape == SHAPE_POINTER || is_null_type)
        return decode_pointer(decoder, type, bit, bits);
    return type->shape == SHAPE_ENUM ? decode_enum(decoder, type, bit, bits)
                                     : decode_basic(decoder, type, bit, bits);
}

cJSON *decode_ir_leaf(struct decoder *decoder, LLVMTypeRef type, guint64 offset)
{
    bool is_flag = type == LLVMInt1TypeInContext(decoder->target->context);
    return scalar_json(decoder, image_read(decoder->image, offset, type),
                       is_flag ? ENCODING_BOOL : ENCODING_SIGNED);
}
