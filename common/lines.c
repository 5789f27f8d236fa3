#include "common/lines.h"

#include <string.h>

void lines_feed(struct lines *lines, const char *bytes, size_t length)
{
    if (!lines->buffer)
        lines->buffer = g_string_new(NULL);
    g_string_erase(lines->buffer, 0, lines->start);
    lines->searched -= lines->start;
    lines->start = 0;
    g_string_append_len(lines->buffer, bytes, length);
}

GString *lines_take(struct lines *lines)
{
    GString *buffer = lines->buffer;
    if (!buffer)
        return NULL;
    const char *end = memchr(buffer->str + lines->searched, '\n', buffer->len - lines->searched);
    if (!end) {
        lines->searched = buffer->len;
        return NULL;
    }
    const char *start = buffer->str + lines->start;
    GString *line = g_string_new_len(start, end - start);
    lines->start = lines->searched = end + 1 - buffer->str;
    if (lines->start == buffer->len)
        lines_clear(lines);
    return line;
}

size_t lines_pending(const struct lines *lines)
{
    return lines->buffer ? lines->buffer->len - lines->start : 0;
}

void lines_clear(struct lines *lines)
{
    if (lines->buffer)
        g_string_free(lines->buffer, true);
    *lines = (struct lines){0};
}
