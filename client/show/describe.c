#include "client/show/describe.h"

#include <string.h>

#include "client/terminal.h"

bool is_kind(const cJSON *object, const char *kind)
{
    return g_strcmp0(json_text(object, "kind"), kind) == 0;
}

char *type_title(const cJSON *type)
{
    const char *name = json_text(type, "name");
    return g_strdup_printf("%s %s", json_text(type, "kind"), name ? name : "(anonymous)");
}

char *bits_text(gint64 bits)
{
    GString *text = g_string_new(NULL);
    if (bits >= 8 || bits == 0)
        g_string_printf(text, "%" G_GINT64_FORMAT " byte%s", bits / 8, plural(bits / 8));
    if (bits % 8)
        g_string_append_printf(text, "%s%d bit%s", text->len ? " " : "", (int)(bits % 8),
                               plural(bits % 8));
    return g_string_free(text, false);
}

char *type_figures(const cJSON *type)
{
    if (!json_flag(type, "defined"))
        return json_has(type, "declared_size")
                   ? g_strdup_printf("incomplete: only declared, as %" G_GINT64_FORMAT " bytes",
                                     json_int(type, "declared_size"))
                   : g_strdup("incomplete: only declared");
    g_autofree char *size = figure_text(type, "size"), *align = figure_text(type, "align"),
                    *padding = figure_text(type, "padding");
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s byte%s, align %s%s", size, plural(json_int(type, "size")), align,
                    json_flag(type, "packed") ? ", packed" : "");
    if (strcmp(padding, "0") != 0)
        g_string_append_printf(text, ", %s byte%s of padding", padding,
                               plural(json_int(type, "padding")));
    return g_string_free(text, false);
}

char *member_text(const cJSON *member)
{
    const char *kind = json_text(member, "kind"), *name = json_text(member, "name"),
               *type = json_text(member, "type");
    g_autofree char *value = figure_text(member, "value");
    if (strcmp(kind, "enumerator") == 0)
        return g_strdup_printf("%s = %s", name, value);
    if (strcmp(kind, "variant") == 0)
        return json_has(member, "value") ? g_strdup_printf("variant %s = %s", name, value)
                                         : g_strdup_printf("variant %s", name);
    if (strcmp(kind, "vptr") == 0)
        return g_strdup("vtable pointer");
    if (strcmp(kind, "field") != 0)
        return g_strdup_printf("%s %s", strcmp(kind, "base") == 0 ? "base" : "virtual base", type);
    if (json_has(member, "declaration"))
        return g_strdup(json_text(member, "declaration"));
    GString *text = g_string_new(type);
    if (name)
        g_string_append_printf(
            text, "%s%s", text->len && strchr("*&", text->str[text->len - 1]) ? "" : " ", name);
    if (json_flag(member, "bit_field"))
        g_string_append_printf(text, " : %d", (int)json_int(member, "bit_size"));
    return g_string_free(text, false);
}

char *saving_text(const cJSON *type)
{
    const cJSON *best = json_get(type, "reorganized");
    const char *remark = json_text(best, "remark");
    gint64 saved = json_int(best, "saved");
    if (!saved && remark)
        return g_strdup_printf("Not reorganized: %s", remark);
    if (!saved)
        return g_strdup(json_flag(best, "optimal") ? "Already as small as any order of its members"
                                                   : "No smaller order was found");
    g_autofree char *size = bits_text(8 * json_int(best, "size")), *gain = bits_text(8 * saved);
    return g_strdup_printf("Reorganized: %s, which saves %s%s%s%s", size, gain,
                           json_flag(best, "optimal") ? "" : " (the best order found)",
                           remark ? "; " : "", remark ? remark : "");
}

char *bits_column(gint64 bits, bool exact)
{
    if (bits < 0)
        return g_strdup("?  ");
    return exact || bits % 8 ? g_strdup_printf("%" G_GINT64_FORMAT ":%d", bits / 8, (int)(bits % 8))
                             : g_strdup_printf("%" G_GINT64_FORMAT "  ", bits / 8);
}
