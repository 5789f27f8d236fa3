/* uses, accesses, dead-fields and related. Each line starts with its place, so the lines of a file
 * stand together and an editor can take them as a quickfix list. */
#include <stdio.h>
#include <string.h>

#include "client/action.h"
#include "client/show/describe.h"

static void print_place(const cJSON *entry)
{
    g_autofree char *place = location_text(json_get(entry, "location"));
    if (json_has(entry, "column"))
        print(STYLE_CYAN, "%s:%d: ", place, (int)json_int(entry, "column"));
    else if (json_has(entry, "location"))
        print(STYLE_CYAN, "%s: ", place);
}

static void print_words(const cJSON *words, const char *lead, const char *separator)
{
    const cJSON *word;
    cJSON_ArrayForEach(word, words)
        printf("%s%s", word == words->child ? lead : separator, word->valuestring);
}

static bool comes_before(const cJSON *a, const cJSON *b)
{
    const cJSON *first = json_get(a, "location"), *second = json_get(b, "location");
    int order = g_strcmp0(json_text(first, "file"), json_text(second, "file"));
    return order ? order < 0 : json_int(first, "line") <= json_int(second, "line");
}

static void print_uses(const cJSON *result, G_GNUC_UNUSED const cJSON *params)
{
    const cJSON *function = json_get(result, "uses")->child,
                *global = json_get(result, "globals")->child;
    if (!function && !global)
        say("no function or global uses it");
    while (function || global) {
        const cJSON **next =
            global && (!function || comes_before(global, function)) ? &global : &function;
        print_place(*next);
        print(STYLE_BOLD, "%s", json_text(*next, next == &global ? "name" : "function"));
        fputs(next == &global ? ": a global" : "", stdout);
        print_words(json_get(*next, "how"), ": ", ", ");
        print_words(json_get(*next, "through"), "; through ", " > ");
        putchar('\n');
        *next = (*next)->next;
    }
    const cJSON *module;
    cJSON_ArrayForEach(module, json_get(result, "modules"))
        printf("module %s\n", short_path(module->valuestring));
}

static const char *verb_for(const cJSON *access)
{
    const char *kind = json_text(access, "access");
    if (strcmp(kind, "address") == 0)
        return "takes the address of";
    return strcmp(kind, "read") == 0 ? "reads" : "writes";
}

static void print_accesses(const cJSON *result, G_GNUC_UNUSED const cJSON *params)
{
    if (!json_count(result, "accesses"))
        say("no accesses were found");
    const cJSON *access;
    cJSON_ArrayForEach(access, json_get(result, "accesses")) {
        print_place(access);
        print(STYLE_BOLD, "%s", json_text(access, "function"));
        printf(" %s ", verb_for(access));
        if (json_flag(access, "whole"))
            printf("the whole object");
        else if (json_has(access, "field"))
            printf("%s", json_text(access, "field"));
        else
            printf("the field at byte %" G_GINT64_FORMAT, json_int(access, "bit_offset") / 8);
        print(STYLE_DIM, "%s\n",
              json_flag(access, "ambiguous") ? " (or another field in those bytes)" : "");
    }
}

static void print_dead_fields(const cJSON *result, G_GNUC_UNUSED const cJSON *params)
{
    if (!json_count(result, "fields"))
        say("no dead fields were found");
    const cJSON *field;
    cJSON_ArrayForEach(field, json_get(result, "fields")) {
        g_autofree char *state = g_strdelimit(g_strdup(json_text(field, "state")), "-", ' ');
        print_place(field);
        print(STYLE_BOLD, "%s.%s", json_text(field, "type"), json_text(field, "field"));
        printf(" is %s\n", state);
    }
}

static void print_related(const cJSON *result, G_GNUC_UNUSED const cJSON *params)
{
    static const char *const keys[] = {"bases",       "derived",   "embeds",
                                       "embedded_in", "points_to", "pointed_to_by"};
    bool any = false;
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        if (!json_count(result, keys[i]))
            continue;
        g_autofree char *heading = g_strdelimit(g_strdup(keys[i]), "_", ' ');
        print(STYLE_BOLD, "%s%s\n", any ? "\n" : "", heading);
        any = true;
        const cJSON *type;
        cJSON_ArrayForEach(type, json_get(result, keys[i])) {
            g_autofree char *title = type_title(type);
            print_place(type);
            puts(title);
        }
    }
    if (!any)
        say("no type is related to it");
}

const struct action usage_actions[] = {
    {"uses", .print = print_uses},
    {"accesses", .print = print_accesses},
    {"dead-fields", .print = print_dead_fields},
    {"related", .print = print_related},
    {0},
};
