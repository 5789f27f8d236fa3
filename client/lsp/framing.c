#include "client/lsp/framing.h"

#include <string.h>

#define LENGTH_HEADER "Content-Length:"
enum { LONGEST_HEADERS = 8192 };

/* -1 when the value is not a length. */
static gint64 read_length(const char *value, size_t length)
{
    g_autofree char *digits = g_strndup(value, length);
    guint64 number;
    return strlen(digits) == length &&
                   g_ascii_string_to_unsigned(g_strstrip(digits), 10, 0, G_MAXINT64, &number, NULL)
               ? (gint64)number
               : -1;
}

enum framing framing_read(const char *bytes, size_t length, struct envelope *envelope)
{
    const size_t name_length = strlen(LENGTH_HEADER);
    const char *end = bytes + MIN(length, LONGEST_HEADERS);
    gint64 body_length = -1;
    for (const char *line = bytes, *newline; (newline = memchr(line, '\n', end - line));
         line = newline + 1) {
        size_t width = newline - line - (newline > line && newline[-1] == '\r');
        if (width == 0) {
            *envelope = (struct envelope){newline + 1 - bytes, MAX(body_length, 0)};
            return body_length < 0 ? FRAMING_BROKEN : FRAMING_FOUND;
        }
        if (!memchr(line, ':', width))
            return FRAMING_BROKEN;
        if (width < name_length || g_ascii_strncasecmp(line, LENGTH_HEADER, name_length) != 0)
            continue;
        gint64 stated = read_length(line + name_length, width - name_length);
        if (stated < 0 || (body_length >= 0 && stated != body_length))
            return FRAMING_BROKEN;
        body_length = stated;
    }
    return length < LONGEST_HEADERS ? FRAMING_INCOMPLETE : FRAMING_BROKEN;
}

void framing_wrap(GString *body)
{
    g_autofree char *headers = g_strdup_printf(LENGTH_HEADER " %zu\r\n\r\n", body->len);
    g_string_prepend(body, headers);
}
