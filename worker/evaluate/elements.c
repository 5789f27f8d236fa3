#include "worker/evaluate/elements.h"

#include <string.h>

enum { SHORTEST_RUN = 10 };

static bool cells_equal(const struct cell *a, const struct cell *b, guint64 count)
{
    for (guint64 i = 0; i < count; i++)
        if (a[i].kind != b[i].kind || a[i].byte != b[i].byte ||
            (a[i].kind != CELL_NUMBER && a[i].whole != b[i].whole))
            return false;
    return true;
}

/* How many elements from `first` on have its bytes. */
static guint64 run_length(const struct image *image, const struct element_row *row, guint64 first)
{
    guint64 start = row->first_bit / 8 + first * (row->stride / 8), size = row->stride / 8,
            length = 1;
    if ((row->first_bit | row->stride) % 8 || !image_holds(image, start, size))
        return 1;
    if (!size)
        return row->count - first;
    while (first + length < row->count && image_holds(image, start + length * size, size) &&
           cells_equal(image->cells + start, image->cells + start + length * size, size))
        length++;
    return length;
}

static void append_element(struct decoder *decoder, const struct element_row *row, guint64 position,
                           GString *text)
{
    gsize length = decoder->path->len;
    g_string_append_printf(decoder->path, "[%" G_GUINT64_FORMAT "]", position);
    g_autoptr(cJSON) element =
        row->decode(decoder, row->type, row->first_bit + position * row->stride);
    g_string_truncate(decoder->path, length);
    json_append(text, element);
}

static const cJSON *last_enumerator(const struct decoder *decoder)
{
    const cJSON *first = decoder->result.enumerators->child;
    return first ? first->prev : NULL;
}

static void append_run(struct decoder *decoder, const struct element_row *row, guint64 first,
                       guint64 length, GString *text)
{
    const cJSON *enumerator = last_enumerator(decoder);
    int parts = decoder->parts++;
    g_autoptr(GString) element = g_string_new(NULL);
    append_element(decoder, row, first, element);
    parts = decoder->parts - parts;
    g_string_append(text, element->str);
    if (decoder->shared->runs && length >= SHORTEST_RUN) {
        g_string_append_printf(text, ",{\"...\":%" G_GUINT64_FORMAT "}", length);
        return;
    }
    /* Each enum is listed under a path of its own. */
    bool has_enums = last_enumerator(decoder) != enumerator;
    for (guint64 i = 1; i < length && decoder->parts <= MOST_PARTS; i++) {
        g_string_append_c(text, ',');
        decoder->parts += has_enums ? 1 : parts;
        if (has_enums)
            append_element(decoder, row, first + i, text);
        else
            g_string_append(text, element->str);
    }
}

cJSON *decode_elements(struct decoder *decoder, const struct element_row *row)
{
    GString *text = g_string_new("[");
    for (guint64 first = 0, length; first < row->count && decoder->parts <= MOST_PARTS;
         first += length) {
        length = run_length(decoder->image, row, first);
        append_run(decoder, row, first, length, g_string_append(text, first ? "," : ""));
    }
    return json_verbatim(g_string_append_c(text, ']'));
}
