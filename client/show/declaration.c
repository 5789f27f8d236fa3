/* A C type compiles back to the same layout. Debug info leaves out unnamed bit-fields and the way a
 * type was packed, so every gap that alignment does not explain is filled with unnamed bit-fields.
 */
#include "client/show/declaration.h"

#include <stdio.h>
#include <string.h>

#include "client/show/describe.h"
#include "client/terminal.h"

enum { COMMENT_COLUMN = 48, INDENT = 4, MOST_FILLER_BITS = 1 << 15 };
#define UNNAMED_BODY "{...}"

/* Where the printing of one record's members stands. */
struct body {
    const cJSON *type, *hole;
    gint64 start, end; /* in the outermost type; of the members so far */
    int depth;
    bool fills;        /* false for C++ classes, whose gaps have other causes */
    GHashTable *enums; /* the ids of those printed, since an enumerator is declared only once */
};

static void print_comment(int column, const char *comment)
{
    g_autoptr(GString) safe = g_string_new(comment);
    g_string_replace(safe, "*/", "* /", 0);
    print(STYLE_DIM, "%*s/* %s */", column, "", safe->str);
    putchar('\n');
}

static void print_gap(const struct body *body, const char *word, gint64 bits)
{
    g_autofree char *size = bits_text(bits), *comment = g_strconcat(word, ": ", size, NULL);
    print_comment(INDENT * body->depth, comment);
}

static const char *integer_of(gint64 bits)
{
    if (bits <= 16)
        return bits <= 8 ? "unsigned char" : "unsigned short";
    return bits <= 32 ? "unsigned" : "unsigned long long";
}

static void print_filler(const struct body *body, gint64 to)
{
    if (!body->fills || to - body->end > MOST_FILLER_BITS)
        return;
    if (is_kind(body->type, "union")) {
        printf("%*s%s : %d;\n", INDENT * body->depth, "", integer_of(to), (int)to);
        return;
    }
    gint64 unit = CLAMP(8 * json_int(body->type, "align"), 8, 32);
    for (gint64 from = body->end, bits; from < to; from += bits) {
        bits = MIN(to - from, unit - from % unit);
        printf("%*s%s : %d;\n", INDENT * body->depth, "", integer_of(unit), (int)bits);
    }
}

/* The member's own alignment attribute, or 0 when it has none or #pragma pack overruled it. On an
 * anonymous member, an attribute would belong to the type. */
static gint64 alignment_asked(const struct body *body, const cJSON *member)
{
    gint64 bytes = json_text(member, "name") ? json_int(member, "aligned") : 0;
    return bytes && json_int(member, "bit_offset") % (8 * bytes) == 0 &&
                   json_int(body->type, "size") % bytes == 0
               ? bytes
               : 0;
}

static bool follows_naturally(const struct body *body, const cJSON *member)
{
    bool packed = json_flag(body->type, "packed");
    gint64 align = packed ? alignment_asked(body, member) : json_int(member, "align");
    gint64 unit = 8 * MAX(align, 1), offset = json_int(member, "bit_offset");
    if (offset <= body->end || !json_has(member, "align"))
        return true;
    if (json_flag(member, "bit_field") &&
        (packed || body->end % unit + json_int(member, "bit_size") <= unit))
        return false;
    return offset % unit == 0 && offset - body->end < unit;
}

static void print_body(const cJSON *type, gint64 start, int depth, GHashTable *enums);

/* Returns the column at which it ends. */
static int print_declarator(const struct body *body, const cJSON *member, gint64 offset)
{
    g_autofree char *text = member_text(member);
    const cJSON *nested = json_get(member, "nested");
    const char *braces = nested ? strstr(text, UNNAMED_BODY) : NULL;
    int indent = INDENT * body->depth;
    if (!braces)
        return printf("%*s%s", indent, "", text);
    const char *rest = braces + strlen(UNNAMED_BODY);
    if (is_kind(nested, "enum") && !g_hash_table_add(body->enums, (char *)json_text(nested, "id")))
        return printf("%*s%s%s", indent, "", integer_of(8 * json_int(nested, "size")), rest);
    printf("%*s%.*s", indent, "", (int)(braces - text), text);
    print_body(nested, json_flag(member, "in_place") ? offset : 0, body->depth, body->enums);
    return indent + 1 + printf("%s", rest);
}

static void print_field(const struct body *body, const cJSON *member)
{
    if (!follows_naturally(body, member))
        print_filler(body, json_int(member, "bit_offset"));
    gint64 offset = body->start + json_int(member, "bit_offset");
    int column = print_declarator(body, member, offset);
    if (alignment_asked(body, member))
        column += printf(" __attribute__((aligned(%d)))", (int)alignment_asked(body, member));
    column += printf(";");
    g_autofree char *size = json_has(member, "bit_size") ? bits_text(json_int(member, "bit_size"))
                                                         : g_strdup("size not known");
    g_autofree char *bit = g_strdup_printf(":%d", (int)(offset % 8));
    g_autofree char *comment = g_strdup_printf("offset %" G_GINT64_FORMAT "%s, %s", offset / 8,
                                               json_flag(member, "bit_field") ? bit : "", size);
    print_comment(MAX(COMMENT_COLUMN - column, 1), comment);
}

static void print_member(struct body *body, const cJSON *member)
{
    gint64 offset = json_int(member, "bit_offset");
    for (; body->hole && json_int(body->hole, "bit_offset") < offset &&
           !is_kind(member, "virtual-base");
         body->hole = body->hole->next)
        print_gap(body, "hole", json_int(body->hole, "bit_size"));
    g_autofree char *text = member_text(member);
    if (is_kind(member, "field"))
        print_field(body, member);
    else if (is_kind(member, "enumerator"))
        printf("%*s%s,\n", INDENT * body->depth, "", text);
    else if (!g_str_has_suffix(json_text(member, "kind"), "base"))
        print_comment(INDENT * body->depth, text);
    body->fills &= is_kind(member, "field") && json_has(member, "bit_size");
    body->end = MAX(body->end, offset + json_int(member, "bit_size"));
}

static void print_attributes(const cJSON *type)
{
    static const char *const modes[] = {[1] = "QI", [2] = "HI", [8] = "DI"};
    guint64 size = json_int(type, "size");
    int align = json_int(type, "align");
    bool packed = json_flag(type, "packed");
    if (is_kind(type, "enum") && size < G_N_ELEMENTS(modes) && modes[size])
        printf(" __attribute__((mode(%s)))", modes[size]);
    if (json_has(type, "aligned") || (packed && align > 1))
        printf(" __attribute__((%saligned(%d)))", packed ? "packed, " : "", align);
    else if (packed)
        printf(" __attribute__((packed))");
}

static void print_body(const cJSON *type, gint64 start, int depth, GHashTable *enums)
{
    struct body body = {
        type, cJSON_GetArrayItem(json_get(type, "holes"), 0), start, 0, depth + 1, true, enums};
    puts("{");
    const cJSON *member;
    cJSON_ArrayForEach(member, json_get(type, "members"))
        print_member(&body, member);
    gint64 tail = json_int(type, "tail_padding_bits");
    if (tail)
        print_gap(&body, "padding", tail);
    if (body.end && json_has(type, "align") && tail >= 8 * json_int(type, "align"))
        print_filler(&body, body.end + tail);
    printf("%*s}", INDENT * depth, "");
    print_attributes(type);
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

static bool uses_bool(const cJSON *type)
{
    const cJSON *member;
    cJSON_ArrayForEach(member, json_get(type, "members")) {
        const char *spelled = json_text(member, "type") ?: "";
        if ((strstr(spelled, "bool") && g_regex_match_simple("\\bbool\\b", spelled, 0, 0)) ||
            uses_bool(json_get(member, "nested")))
            return true;
    }
    return false;
}

/* "T" for "f::T", since a definition cannot qualify its own name. */
static const char *declared_name(const char *name)
{
    const char *scope = name && !strchr(name, '<') ? g_strrstr(name, "::") : NULL;
    return scope ? scope + strlen("::") : name;
}

void print_declaration(const cJSON *type, const char *remark)
{
    g_autofree char *place = location_text(json_get(type, "location")),
                    *figures = type_figures(type), *title = type_title(type);
    g_autofree char *heading = g_strdup_printf("%s: %s, %s", place, title, figures);
    g_autoptr(GHashTable) enums = g_hash_table_new(g_str_hash, g_str_equal);
    const char *name = declared_name(json_text(type, "name"));
    bool by_typedef = json_flag(type, "typedef_named");
    print_comment(0, heading);
    if (remark)
        print_comment(0, remark);
    if (uses_bool(type))
        puts("#include <stdbool.h>");
    printf("%s%s", by_typedef ? "typedef " : "", json_text(type, "kind"));
    if (name && !by_typedef)
        printf(" %s", name);
    if (json_flag(type, "defined")) {
        putchar(' ');
        print_bases(type);
        print_body(type, 0, 0, enums);
    }
    printf("%s%s;\n", by_typedef ? " " : "", by_typedef ? name : "");
}
