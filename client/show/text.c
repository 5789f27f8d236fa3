#include "client/show/text.h"

#include <stdio.h>
#include <string.h>

#include "client/show/describe.h"
#include "client/terminal.h"
#include "common/each.h"

enum { MOST_PLACES = 4 };

/* A member, or with a NULL one a hole or the tail padding. */
struct row {
    const cJSON *member;
    gint64 bit_offset, bit_size;
    bool tail;
};

static int by_offset(gconstpointer left, gconstpointer right)
{
    const struct row *a = left, *b = right;
    return COMPARE((guint64)a->bit_offset, (guint64)b->bit_offset); /* unknown ones last */
}

static struct row row_of(const cJSON *entry, const cJSON *member)
{
    return (struct row){member, json_has(entry, "bit_offset") ? json_int(entry, "bit_offset") : -1,
                        json_has(entry, "bit_size") ? json_int(entry, "bit_size") : -1, false};
}

static GArray *rows_of(const cJSON *type)
{
    GArray *rows = ARRAY_OF(struct row);
    const cJSON *entry;
    cJSON_ArrayForEach(entry, json_get(type, "members"))
        g_array_append_vals(rows, (struct row[]){row_of(entry, entry)}, 1);
    cJSON_ArrayForEach(entry, json_get(type, "holes"))
        g_array_append_vals(rows, (struct row[]){row_of(entry, NULL)}, 1);
    gint64 tail = json_int(type, "tail_padding_bits");
    g_array_append_vals(rows, &(struct row){NULL, json_int(type, "size") * 8 - tail, tail, true},
                        tail > 0);
    g_array_sort(rows, by_offset);
    return rows;
}

/* "12" for whole bytes, "12:3" for three bits more. */
static void print_bits(enum style style, gint64 bits, bool exact)
{
    if (bits < 0)
        print(style, "%7s  ", "?");
    else if (exact || bits % 8)
        print(style, "%7" G_GINT64_FORMAT ":%d", bits / 8, (int)(bits % 8));
    else
        print(style, "%7" G_GINT64_FORMAT "  ", bits / 8);
}

static void mark_cache_line(gint64 bit_offset, gint64 *line)
{
    if (bit_offset / 8 / CACHE_LINE_BYTES <= *line)
        return;
    *line = bit_offset / 8 / CACHE_LINE_BYTES;
    print(STYLE_DIM,
          "  ---------------- cache line %" G_GINT64_FORMAT ", from byte %" G_GINT64_FORMAT "\n",
          *line, *line * CACHE_LINE_BYTES);
}

static void print_rows(const cJSON *type, gint64 start, int depth, gint64 *line)
{
    g_autoptr(GArray) rows = rows_of(type);
    EACH(const struct row, row, rows) {
        gint64 offset = row->bit_offset < 0 ? -1 : start + row->bit_offset;
        enum style style = row->member ? STYLE_PLAIN : STYLE_YELLOW;
        bool in_bits = json_flag(row->member, "bit_field");
        mark_cache_line(offset, line);
        print_bits(style, offset, in_bits);
        print_bits(style, row->bit_size, in_bits);
        g_autofree char *text = row->member ? member_text(row->member) : bits_text(row->bit_size);
        if (row->member)
            printf(" %*s%s\n", 2 * depth, "", text);
        else
            print(style, " %*s(%s: %s)\n", 2 * depth, "", row->tail ? "padding" : "hole", text);
        const cJSON *nested = json_get(row->member, "nested");
        if (json_flag(row->member, "in_place") && strcmp(json_text(nested, "kind"), "enum") != 0)
            print_rows(nested, offset, depth + 1, line);
    }
}

static void print_heading(const cJSON *type)
{
    g_autofree char *title = type_title(type), *figures = type_figures(type);
    g_autofree char *place = location_text(json_get(type, "location"));
    if (json_has(type, "location"))
        print(STYLE_CYAN, "%s: ", place);
    print(STYLE_BOLD, "%s\n", title);
    printf("  %s", figures);
    gint64 modules = json_int(type, "modules");
    if (modules)
        printf("; in %d module%s", (int)modules, plural(modules));
    print(STYLE_DIM, "; id %s\n", json_text(type, "id"));

    const cJSON *entry;
    int count = 0, shown = 0;
    cJSON_ArrayForEach(entry, json_get(type, "definitions")) {
        g_autofree char *other = location_text(entry);
        if (count++ > 0 && count <= MOST_PLACES)
            printf("  also defined at %s\n", other);
    }
    if (count > MOST_PLACES)
        printf("  and at %d more place%s\n", count - MOST_PLACES, plural(count - MOST_PLACES));
    cJSON_ArrayForEach(entry, json_get(type, "typedefs"))
        if (!strchr(entry->valuestring, '<')) /* a template's value_type and the like */
            printf("%s%s", shown++ ? ", " : "  typedef ", entry->valuestring);
    if (shown)
        putchar('\n');
}

void print_layout(const cJSON *type)
{
    print_heading(type);
    if (!json_count(type, "members"))
        return;
    putchar('\n');
    if (strcmp(json_text(type, "kind"), "enum") != 0) {
        print(STYLE_DIM, "%7s  %7s   member\n", "offset", "size");
        print_rows(type, 0, 0, &(gint64){0});
        return;
    }
    const cJSON *enumerator;
    cJSON_ArrayForEach(enumerator, json_get(type, "members")) {
        g_autofree char *text = member_text(enumerator);
        printf("  %s\n", text);
    }
}
