#include "client/show/describe.h"

#include <string.h>

#include "client/terminal.h"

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
