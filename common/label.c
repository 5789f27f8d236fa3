#include "common/label.h"

#include <stdbool.h>

char *label_text(const char *text, glong width)
{
    GString *label = g_string_new(NULL);
    glong length = g_utf8_strlen(text, -1), kept = length <= width ? length : width - 1;
    for (glong i = 0; i < kept; i++, text = g_utf8_next_char(text)) {
        gunichar character = g_utf8_get_char(text);
        bool unfit = g_unichar_iscntrl(character) || character == 0xfffe || character == 0xffff;
        g_string_append_unichar(label, unfit ? 0xfffd : character);
    }
    return g_string_free(g_string_append(label, kept > 0 && kept < length ? "…" : ""), false);
}
