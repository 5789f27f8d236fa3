#include "client/show/declaration.h"

#include <stdio.h>
#include <string.h>

#include "client/show/describe.h"
#include "client/terminal.h"

enum { COMMENT_COLUMN = 48, FILLER_BITS = 32 };
#define UNNAMED_BODY "{...}"

static bool is_kind(const cJSON *object, const char *kind)
{
    return strcmp(json_text(object, "kind"), kind) == 0;
}

static void print_comment(int column, const char *comment)
{
    g_autoptr(GString) safe = g_string_new(comment);
    g_string_replace(safe, "*/", "* /", 0);
    print(STYLE_DIM, "%*s/* %s */\n", column, "", safe->str);
}

static void print_body(const cJSON *type, gint64 start, int depth);

/* Unnamed bit-fields leave no trace but a gap, so they are put back to keep the offsets. */
static void print_filler(gint64 from, gint64 to, int depth)
{
    while (from < to) {
        gint64 bits = MIN(to - from, FILLER_BITS - from % FILLER_BITS);
        printf("%*sunsigned : %d;\n", 4 * depth, "", (int)bits);
        from += bits;
    }
}

static void print_hole_before(const cJSON *member, const cJSON **hole, int depth)
{
    gint64 offset = json_int(member, "bit_offset");
    for (; *hole && json_int(*hole, "bit_offset") < offset; *hole = (*hole)->next) {
        gint64 from = json_int(*hole, "bit_offset"), bits = json_int(*hole, "bit_size");
        g_autofree char *size = bits_text(bits), *comment = g_strconcat("hole: ", size, NULL);
        print_comment(4 * depth, comment);
        if (json_flag(member, "bit_field"))
            print_filler(from, from + bits, depth);
    }
}

static void print_field(const cJSON *member, gint64 start, int depth)
{
    g_autofree char *text = member_text(member);
    gint64 offset = start + json_int(member, "bit_offset");
    const char *body = json_has(member, "nested") ? strstr(text, UNNAMED_BODY) : NULL;
    int column =
        printf("%*s%.*s", 4 * depth, "", (int)(body ? (size_t)(body - text) : strlen(text)), text);
    if (body) {
        print_body(json_get(member, "nested"), json_flag(member, "in_place") ? offset : 0, depth);
        column = 4 * depth + 1 + printf("%s", body + strlen(UNNAMED_BODY));
    }
    if (json_has(member, "aligned"))
        column += printf(" __attribute__((aligned(%d)))", (int)json_int(member, "aligned"));
    column += printf(";");
    g_autofree char *size = bits_text(json_int(member, "bit_size"));
    g_autofree char *bit = g_strdup_printf(":%d", (int)(offset % 8));
    g_autofree char *comment = g_strdup_printf("offset %" G_GINT64_FORMAT "%s, %s", offset / 8,
                                               json_flag(member, "bit_field") ? bit : "", size);
    print_comment(MAX(COMMENT_COLUMN - column, 1), comment);
}

static void print_body(const cJSON *type, gint64 start, int depth)
{
    puts("{");
    const cJSON *member, *hole = cJSON_GetArrayItem(json_get(type, "holes"), 0);
    cJSON_ArrayForEach(member, json_get(type, "members")) {
        g_autofree char *text = member_text(member);
        print_hole_before(member, &hole, depth + 1);
        if (is_kind(member, "field"))
            print_field(member, start, depth + 1);
        else if (is_kind(member, "enumerator"))
            printf("%*s%s,\n", 4 * depth + 4, "", text);
        else if (!g_str_has_suffix(json_text(member, "kind"), "base"))
            print_comment(4 * depth + 4, text);
    }
    if (json_int(type, "tail_padding_bits")) {
        g_autofree char *size = bits_text(json_int(type, "tail_padding_bits"));
        g_autofree char *comment = g_strconcat("padding: ", size, NULL);
        print_comment(4 * depth + 4, comment);
    }
    printf("%*s}", 4 * depth, "");
    if (json_flag(type, "packed") && json_int(type, "align") == 1)
        printf(" __attribute__((packed))");
    if (json_has(type, "aligned"))
        printf(" __attribute__((aligned(%d)))", (int)json_int(type, "aligned"));
}

static void print_bases(const cJSON *type)
{
    const char *separator = ": ";
    const cJSON *member;
    cJSON_ArrayForEach(member, json_get(type, "members")) {
        if (!g_str_has_suffix(json_text(member, "kind"), "base"))
            continue;
        printf("%s%s%s", separator, is_kind(member, "base") ? "" : "virtual ",
               json_text(member, "type"));
        separator = ", ";
    }
    fputs(*separator == ',' ? " " : "", stdout);
}

void print_declaration(const cJSON *type)
{
    g_autofree char *place = location_text(json_get(type, "location")),
                    *figures = type_figures(type);
    g_autofree char *heading = g_strdup_printf("%s: %s", place, figures);
    const char *name = json_text(type, "name");
    bool by_typedef = json_flag(type, "typedef_named");
    int pack = json_flag(type, "packed") ? json_int(type, "align") : 0;
    print_comment(0, heading);
    if (pack > 1)
        printf("#pragma pack(push, %d)\n", pack);
    printf("%s%s", by_typedef ? "typedef " : "", json_text(type, "kind"));
    if (name && !by_typedef)
        printf(" %s", name);
    if (json_flag(type, "defined")) {
        putchar(' ');
        print_bases(type);
        print_body(type, 0, 0);
    }
    printf("%s%s;\n", by_typedef ? " " : "", by_typedef ? name : "");
    if (pack > 1)
        puts("#pragma pack(pop)");
}
