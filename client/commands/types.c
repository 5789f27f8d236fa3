/* types, show, where and ir-types. */
#include <stdio.h>

#include "client/action.h"
#include "client/show/describe.h"
#include "client/show/show.h"

enum { NAME_WIDTH = 36, LONGEST_BODY = 72 };

static void print_location(const cJSON *object)
{
    g_autofree char *place = location_text(json_get(object, "location"));
    if (json_has(object, "location"))
        print(STYLE_CYAN, "  %s", place);
}

static void print_types(const cJSON *result, const cJSON *params)
{
    if (json_flag(params, "layout")) {
        print_show(result, params);
        return;
    }
    if (json_count(result, "types"))
        print(STYLE_DIM, "%7s %7s %7s  %-*s  first defined\n", "size", "padding", "modules",
              NAME_WIDTH, "type");
    const cJSON *type;
    cJSON_ArrayForEach(type, json_get(result, "types")) {
        if (json_flag(type, "system") && type != json_get(result, "types")->child &&
            !json_flag(type->prev, "system"))
            print(STYLE_DIM, "\nfrom system headers, which --own leaves out:\n");
        g_autofree char *size = figure_text(type, "size"), *padding = figure_text(type, "padding"),
                        *title = type_title(type);
        printf("%7s %7s %7d  %-*s", size, padding, (int)json_int(type, "modules"), NAME_WIDTH,
               title);
        print_location(type);
        if (g_strcmp0(json_text(type, "origin"), "ir") == 0)
            print(STYLE_DIM, "  (no debug info)");
        else if (!json_flag(type, "defined"))
            print(STYLE_DIM, "  (only declared)");
        putchar('\n');
    }
}

static void print_where(const cJSON *result, G_GNUC_UNUSED const cJSON *params)
{
    const cJSON *type;
    cJSON_ArrayForEach(type, json_get(result, "types")) {
        const cJSON *first = json_get(type, "first");
        g_autofree char *place = location_text(first), *title = type_title(type);
        if (!json_has(first, "module")) {
            printf("%s is not used\n", title);
            continue;
        }
        print(STYLE_CYAN, "%s:", place);
        printf(" %s%s", title, json_flag(type, "defined") ? "" : ", only declared");
        print(STYLE_DIM, "  (in %s)\n", short_path(json_text(first, "module")));
    }
}

static void print_ir_type(const cJSON *type)
{
    const char *name = json_text(type, "name"), *body = json_text(type, "body");
    g_autofree char *size = figure_text(type, "size");
    printf("%7s %7d  ", size, (int)json_int(type, "modules"));
    if (name)
        print(STYLE_BOLD, "%%%s = ", name);
    body = body ? body : "opaque";
    g_autofree char *brief = g_utf8_substring(body, 0, MIN(g_utf8_strlen(body, -1), LONGEST_BODY));
    printf("%s%s", name ? brief : body, name && strcmp(brief, body) != 0 ? "..." : "");
    print_location(type);
    const cJSON *source;
    int shown = 0;
    cJSON_ArrayForEach(source, json_get(type, "source_names"))
        if (!name && cJSON_IsString(source))
            print(STYLE_DIM, "%s%s", shown++ ? ", " : "  for ", source->valuestring);
    if (json_has(type, "module"))
        print(STYLE_DIM, "  (in %s)", short_path(json_text(type, "module")));
    putchar('\n');
}

static void print_ir_types(const cJSON *result, G_GNUC_UNUSED const cJSON *params)
{
    if (json_count(result, "ir_types"))
        print(STYLE_DIM, "%7s %7s  type\n", "size", "modules");
    const cJSON *type;
    cJSON_ArrayForEach(type, json_get(result, "ir_types"))
        print_ir_type(type);
}

const struct action type_actions[] = {
    {"types", .print = print_types, .for_people = "own_first"},
    {"show", print_show, .prints_document = show_is_document},
    {"where", .print = print_where},
    {"ir-types", .print = print_ir_types},
    {0},
};
