/* A strip is a run of bytes, drawn in bands of 16 with a gap before each cache line. A struct is
 * one strip, and a union one for each member. The middle of a long member is left out, so the
 * picture grows with the number of members and not with the size. */
#include "client/show/svg.h"

#include <stdio.h>

#include "client/show/describe.h"
#include "client/show/rows.h"
#include "client/terminal.h"
#include "common/each.h"
#include "common/label.h"

enum {
    BAND_BITS = 128,
    LINE_BITS = 8 * CACHE_LINE_BYTES,
    BIT_WIDTH = 8,
    BAND_HEIGHT = 38,
    TEXT_HEIGHT = 20,
    MARGIN = 16,
    LEFT = 72,
    WIDTH = LEFT + BAND_BITS * BIT_WIDTH + MARGIN,
    LETTER_WIDTH = 7,
    PAGE_LETTERS = 128,
};

static const char preamble[] =
    "<style>text{font:11.5px 'DejaVu Sans Mono',Menlo,Consolas,monospace;fill:#1c2430;"
    "pointer-events:none}.heading{font-size:13px;font-weight:bold}.dim{fill:#566070}"
    ".offset{fill:#566070;text-anchor:end}g rect{stroke:#fff;stroke-width:2;rx:4px}"
    ".field{fill:#cfe1f7}.pointer{fill:#c9ebdc}.bits{fill:#f9e2a8}.base{fill:#e0d6f5}"
    ".hole{fill:url(#hatch)}</style>\n"
    "<pattern id=\"hatch\" width=\"6\" height=\"6\" patternUnits=\"userSpaceOnUse\" "
    "patternTransform=\"rotate(45)\"><path d=\"M0 0h6v6H0z\" fill=\"#fdeceb\"/>"
    "<path d=\"M0 0h2v6H0z\" fill=\"#f3b4ae\"/></pattern>\n"
    "<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n";

struct picture {
    GString *body;
    int y; /* below all that is drawn */
};

struct strip {
    struct picture *picture;
    gint64 band; /* the last one begun, or -1 */
    gint64 end;  /* of the last block */
    bool marks_lines;
    GPtrArray *footnotes;
};

struct picture *picture_new(void)
{
    return g_memdup2(&(struct picture){g_string_new(NULL), 0}, sizeof(struct picture));
}

static void put_element(struct picture *picture, const char *start, const char *text, glong letters,
                        const char *end)
{
    g_autofree char *label = label_text(text, letters), *safe = g_markup_escape_text(label, -1);
    g_string_append_printf(picture->body, "%s%s%s", start, safe, end);
}

static void put_text(struct picture *picture, const char *class, int x, int y, const char *text,
                     glong letters)
{
    g_autofree char *tag = g_strdup_printf("<text class=\"%s\" x=\"%d\" y=\"%d\">", class, x, y);
    put_element(picture, tag, text, letters, "</text>\n");
}

static void put_line(struct picture *picture, const char *class, int x, const char *text)
{
    picture->y += TEXT_HEIGHT;
    put_text(picture, class, x, picture->y - 5, text, PAGE_LETTERS);
}

static void begin_band(struct strip *strip, gint64 band)
{
    struct picture *picture = strip->picture;
    if (band == strip->band)
        return;
    if (strip->band >= 0 && band > strip->band + 1) {
        g_autofree char *size = bits_text((band - strip->band - 1) * BAND_BITS);
        g_autofree char *text = g_strdup_printf("⋮ %s more", size);
        put_line(picture, "dim", LEFT + 4, text);
    }
    gint64 line = band * BAND_BITS / LINE_BITS;
    if (strip->marks_lines && (strip->band < 0 || line > strip->band * BAND_BITS / LINE_BITS)) {
        g_autofree char *text = g_strdup_printf("cache line %" G_GINT64_FORMAT, line);
        put_line(picture, "dim", LEFT + 4, text);
        g_string_append_printf(picture->body, "<path d=\"M%d %dH%d\" stroke=\"#c5cad3\"/>\n",
                               LEFT + 140, picture->y - 9, WIDTH - MARGIN);
    }
    g_autofree char *offset = g_strdup_printf("%" G_GINT64_FORMAT, band * BAND_BITS / 8);
    put_text(picture, "offset", LEFT - 6, picture->y + 17, offset, PAGE_LETTERS);
    picture->y += BAND_HEIGHT;
    strip->band = band;
}

static const char *class_of(const struct row *row)
{
    if (!row->member)
        return "hole";
    if (!is_kind(row->member, "field"))
        return "base";
    if (json_flag(row->member, "bit_field"))
        return "bits";
    return g_str_has_suffix(json_text(row->member, "type") ?: "", "*") ? "pointer" : "field";
}

/* New: the member's name, or for an anonymous one the names inside it. */
static char *name_of(const cJSON *member)
{
    const cJSON *body = member_body(member), *inner;
    if (!is_kind(member, "field"))
        return member_text(member);
    if (json_has(member, "name") || !body)
        return g_strdup(json_text(member, "name") ?: "");
    GString *names = g_string_new(NULL);
    cJSON_ArrayForEach(inner, json_get(body, "members")) {
        g_autofree char *name = name_of(inner);
        g_string_append_printf(names, "%s%s", name,
                               inner->next ? is_kind(body, "union") ? " | " : ", " : "");
    }
    return g_string_free(names, false);
}

static void draw_block(struct strip *strip, const struct row *row, gint64 from, const char *text)
{
    struct picture *picture = strip->picture;
    gint64 to = from + row->bit_size, last = (to - 1) / BAND_BITS;
    g_autofree char *size = bits_text(row->bit_size);
    g_autofree char *name =
        row->member ? name_of(row->member) : g_strdup(row->tail ? "padding" : "hole");
    g_autofree char *tip =
        g_strdup_printf("%s%s%s, at byte %" G_GINT64_FORMAT, text, row->member ? ": " : "",
                        row->member ? size : "", from / 8);
    const char *detail = is_kind(row->member, "field") ? json_text(row->member, "type") : NULL;
    for (gint64 band = from / BAND_BITS; band <= last; band++) {
        if (band > from / BAND_BITS + 1 && band < last - 1)
            band = last;
        begin_band(strip, band);
        gint64 start = MAX(from, band * BAND_BITS);
        int x = LEFT + start % BAND_BITS * BIT_WIDTH, y = picture->y - BAND_HEIGHT;
        int width = (MIN(to, (band + 1) * BAND_BITS) - start) * BIT_WIDTH;
        put_element(picture, "<g><title>", tip, G_MAXLONG, "</title>");
        g_string_append_printf(picture->body,
                               "<rect class=\"%s\" x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\"/>",
                               class_of(row), x, y, width, BAND_HEIGHT);
        glong letters = (width - 8) / LETTER_WIDTH;
        put_text(picture, start == from ? "name" : "dim", x + 5, y + 17, name, letters);
        if (start == from)
            put_text(picture, "dim", x + 5, y + 31, detail ? detail : size, letters);
        g_string_append(picture->body, "</g>\n");
    }
    strip->end = to;
}

/* What a block cannot show goes into a footnote. */
static void draw_row(struct strip *strip, const struct row *row, gint64 start)
{
    gint64 from = start + row->bit_offset;
    const cJSON *body = member_body(row->member);
    g_autofree char *text = row_text(row), *size = bits_text(row->bit_size);
    if (row->bit_offset < 0) {
        g_ptr_array_add(strip->footnotes, g_strdup_printf("offset not known: %s", text));
        return;
    }
    if (body && (is_kind(row->member, "variant") ||
                 (!is_kind(body, "union") && !json_has(row->member, "name")))) {
        g_autoptr(GArray) rows = rows_within(row->member);
        EACH(const struct row, inner, rows)
            draw_row(strip, inner, from);
        return;
    }
    bool drawn = row->bit_size > 0 && from >= strip->end;
    if (drawn)
        draw_block(strip, row, from, text);
    g_autofree char *name = row->member ? name_of(row->member) : NULL;
    bool legible = !name || row->bit_size >= 32 ||
                   g_utf8_strlen(name, -1) <= (row->bit_size * BIT_WIDTH - 8) / LETTER_WIDTH;
    if (row->member && !(drawn && legible))
        g_ptr_array_add(strip->footnotes,
                        g_strdup_printf("%" G_GINT64_FORMAT ":%d  %s  (%s)", from / 8,
                                        (int)(from % 8), text,
                                        row->bit_size < 0 ? "size not known" : size));
}

static void draw_ruler(struct picture *picture)
{
    picture->y += TEXT_HEIGHT;
    for (int byte = 0; byte < BAND_BITS / 8; byte++) {
        g_autofree char *text = g_strdup_printf("+%d", byte);
        put_text(picture, "dim", LEFT + 4 + 8 * byte * BIT_WIDTH, picture->y - 3, text,
                 PAGE_LETTERS);
    }
}

void picture_add_bytes(struct picture *picture, const cJSON *type)
{
    g_autoptr(GArray) rows = rows_of(type);
    g_autoptr(GPtrArray) footnotes = g_ptr_array_new_with_free_func(g_free);
    struct strip strip = {picture, -1, 0, true, footnotes};
    if (rows->len)
        draw_ruler(picture);
    EACH(const struct row, row, rows) {
        bool variant = is_kind(row->member, "variant");
        if (variant || (row->member && is_kind(type, "union"))) {
            strip = (struct strip){picture, -1, 0, row->bit_size > LINE_BITS, footnotes};
            g_autofree char *text = row_text(row);
            put_line(picture, "name", LEFT + 4, text);
        }
        draw_row(&strip, row, 0);
    }
    picture->y += footnotes->len ? 6 : 0;
    EACH_POINTER(const char, footnote, footnotes)
        put_line(picture, "dim", LEFT + 4, footnote);
}

void picture_add_heading(struct picture *picture, const char *text)
{
    picture->y += MARGIN;
    put_line(picture, "heading", MARGIN, text);
}

void picture_add_type(struct picture *picture, const cJSON *type)
{
    g_autofree char *title = type_title(type), *figures = type_figures(type);
    g_autofree char *place = location_text(json_get(type, "location"));
    g_autofree char *subtitle =
        g_strjoin("; ", figures, json_has(type, "location") ? place : NULL, NULL);
    picture_add_heading(picture, title);
    put_line(picture, "dim", MARGIN, subtitle);
    if (!is_kind(type, "enum")) {
        picture_add_bytes(picture, type);
        return;
    }
    const cJSON *enumerator;
    cJSON_ArrayForEach(enumerator, json_get(type, "members")) {
        g_autofree char *text = member_text(enumerator);
        put_line(picture, "name", LEFT, text);
    }
}

void picture_finish(struct picture *picture)
{
    int height = picture->y + MARGIN;
    printf("<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
           "viewBox=\"0 0 %d %d\">\n%s%s</svg>\n",
           WIDTH, height, WIDTH, height, preamble, picture->body->str);
    g_string_free(picture->body, true);
    g_free(picture);
}
