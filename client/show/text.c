#include "client/show/text.h"

#include <stdio.h>
#include <string.h>

#include "client/show/describe.h"
#include "client/show/rows.h"
#include "client/terminal.h"
#include "common/each.h"

enum { MOST_PLACES = 4 };

static void print_bits(enum style style, gint64 bits, bool exact)
{
    g_autofree char *text = bits_column(bits, exact);
    print(style, "%9s", text);
}

static void print_size(enum style style, gint64 bits, bool in_bits)
{
    if (bits >= 0 && (in_bits || (bits < 64 && bits % 8)))
        print(style, "%4d bit%-1s", (int)bits, plural(bits));
    else
        print_bits(style, bits, false);
}

/* Reading such a member can cost two cache misses instead of one. */
static bool straddles(gint64 bit_offset, gint64 bit_size)
{
    gint64 line = 8 * CACHE_LINE_BYTES;
    return bit_offset >= 0 && bit_size <= line && bit_offset % line + bit_size > line;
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

static void print_usage(const cJSON *member)
{
    static const char *const keys[] = {"readers", "writers", "address_takers"};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        if (json_has(member, keys[i]))
            print(json_int(member, keys[i]) ? STYLE_PLAIN : STYLE_DIM, "%7d  ",
                  (int)json_int(member, keys[i]));
        else
            printf("%9s", "");
    }
}

/* Takes `taken`. */
static void print_rows(GArray *taken, gint64 start, int depth, bool with_usage, gint64 *line)
{
    g_autoptr(GArray) rows = taken;
    EACH(const struct row, row, rows) {
        gint64 offset = row->bit_offset < 0 ? -1 : start + row->bit_offset;
        enum style style = row->member ? STYLE_PLAIN : STYLE_YELLOW;
        bool in_bits = json_flag(row->member, "bit_field");
        mark_cache_line(offset, line);
        print_bits(style, offset, in_bits);
        print_size(style, row->bit_size, in_bits);
        if (with_usage)
            print_usage(row->member);
        g_autofree char *text = row_text(row);
        putchar(' ');
        for (int level = 0; level < depth; level++)
            print(STYLE_DIM, "| ");
        print(style, row->member ? "%s" : "(%s)", text);
        const cJSON *inner = member_body(row->member);
        if (json_has(row->member, "aligned") && is_kind(row->member, "field"))
            print(STYLE_DIM, "  (aligned to %d)", (int)json_int(row->member, "aligned"));
        if (json_flag(row->member, "atomic"))
            print(STYLE_DIM, "  (atomic)");
        if (row->member && !inner && straddles(offset, row->bit_size))
            print(STYLE_DIM, "  (on two cache lines)");
        putchar('\n');
        if (inner)
            print_rows(rows_within(row->member), offset, depth + 1, with_usage, line);
    }
}

void print_members(const cJSON *type)
{
    bool with_usage = json_get(cJSON_GetArrayItem(json_get(type, "members"), 0), "readers");
    print(STYLE_DIM, "\n%7s  %7s  %s member\n", "offset", "size",
          with_usage ? "readers  writers  address  " : "");
    print_rows(rows_of(type), 0, 0, with_usage, &(gint64){0});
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
    if (!is_kind(type, "enum")) {
        print_members(type);
        return;
    }
    putchar('\n');
    const cJSON *enumerator;
    cJSON_ArrayForEach(enumerator, json_get(type, "members")) {
        g_autofree char *text = member_text(enumerator);
        printf("  %s\n", text);
    }
}
