#include "worker/evaluate/value/scalar.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { ESCAPE = 27, SHORTEST_BYTE_STRING = 2 };

char *integer_digits(const struct target_machine *target, LLVMValueRef integer, bool is_signed)
{
    unsigned width = LLVMGetIntTypeWidth(LLVMTypeOf(integer));
    if (width <= 64)
        return is_signed ? g_strdup_printf("%lld", LLVMConstIntGetSExtValue(integer))
                         : g_strdup_printf("%llu", LLVMConstIntGetZExtValue(integer));
    /* LLVM prints every integer as signed. */
    LLVMTypeRef wider = LLVMIntTypeInContext(target->context, width + 1);
    g_autofree char *text =
        constant_text(LLVMBuildIntCast2(target->folder, integer, wider, is_signed, ""));
    return g_strdup(strchr(text, ' ') + 1);
}

cJSON *real_json(LLVMValueRef real, bool *rounded)
{
    LLVMBool inexact;
    double number = LLVMConstRealGetDouble(real, &inexact);
    if (isnan(number))
        return json_string("nan");
    *rounded |= inexact;
    if (isinf(number))
        return json_string(number < 0 ? "-inf" : "inf");
    bool single = LLVMGetTypeKind(LLVMTypeOf(real)) == LLVMFloatTypeKind;
    GString *text = g_string_new(NULL);
    for (int digits = single ? FLT_DIG : DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        g_string_printf(text, "%.*g", digits, number);
        double back = g_ascii_strtod(text->str, NULL);
        if (single ? (float)back == (float)number : back == number)
            break;
    }
    return json_verbatim(g_string_append(text, strpbrk(text->str, ".e") ? "" : ".0"));
}

static bool read_character(const struct image *image, guint64 offset, unsigned width,
                           guint32 *character)
{
    *character = 0;
    for (unsigned i = 0; i < width; i++) {
        const struct cell *cell =
            &image->cells[offset + (image->target->big_endian ? i : width - 1 - i)];
        if (cell->kind != CELL_NUMBER)
            return false;
        *character = *character << 8 | cell->byte;
    }
    return true;
}

static bool is_printable(guint32 character)
{
    return (character >= ' ' && character != 0x7f) || (character >= '\t' && character <= '\r') ||
           character == ESCAPE;
}

cJSON *text_json(const struct image *image, guint64 offset, guint64 count, unsigned width,
                 enum text_test test)
{
    g_autoptr(GString) text = g_string_new(NULL);
    bool ended = false;
    for (guint64 i = 0; i < count; i++) {
        guint32 character;
        if (!read_character(image, offset + i * width, width, &character))
            return NULL;
        if (!character)
            ended = true;
        else if (ended || (test != TEXT_ANY && !is_printable(character)) ||
                 !g_unichar_validate(character))
            return NULL;
        else if (width == 1)
            g_string_append_c(text, (char)character);
        else
            g_string_append_unichar(text, character);
    }
    if (test == TEXT_TERMINATED && (!ended || text->len < SHORTEST_BYTE_STRING))
        return NULL;
    return g_utf8_validate(text->str, -1, NULL) ? json_string(text->str) : NULL;
}
