/* add, remove, refresh, modules, status and stop. */
#include <stdio.h>

#include "client/action.h"
#include "client/ingest_report.h"

static void print_removal(const cJSON *result, G_GNUC_UNUSED const cJSON *params)
{
    printf("%d removed\n", (int)json_int(result, "removed"));
}

static void print_modules(const cJSON *result, G_GNUC_UNUSED const cJSON *params)
{
    const cJSON *module;
    cJSON_ArrayForEach(module, json_get(result, "modules")) {
        const char *source = json_text(module, "source");
        printf("%s", short_path(json_text(module, "path")));
        if (source)
            print(STYLE_DIM, "  from %s", short_path(source));
        if (g_strcmp0(json_text(module, "kind"), "native") == 0)
            print(STYLE_DIM, "  (native)");
        if (!json_flag(module, "debug_info"))
            print(STYLE_YELLOW, "  (no debug info)");
        putchar('\n');
    }
}

static void print_launcher_problems(const cJSON *launcher)
{
    int count = json_count(launcher, "problems");
    if (count)
        print(STYLE_YELLOW, "complete no, for %d cause%s\n", count, plural(count));
    else
        puts("complete yes");
    const cJSON *problem;
    cJSON_ArrayForEach(problem, json_get(launcher, "problems"))
        printf("  %s: %s\n", short_path(json_text(problem, "path")), json_text(problem, "message"));
}

static void print_status(const cJSON *result, G_GNUC_UNUSED const cJSON *params)
{
    const cJSON *link = json_get(result, "link");
    const char *message = json_text(link, "message");
    printf("index    %s\n", json_text(result, "index"));
    printf("daemon   version %s, pid %d\n", json_text(result, "version"),
           (int)json_int(result, "pid"));
    printf("socket   %s\n", json_text(result, "socket"));
    printf("modules  %d\n", (int)json_int(result, "modules"));
    printf("types    %d\n", (int)json_int(result, "types"));
    printf("link     %s%s%s\n", json_text(link, "state"), message ? ": " : "",
           message ? message : "");
    print_launcher_problems(json_get(result, "launcher"));
}

static GString *call_stop(struct session *session, const cJSON *params, GError **error)
{
    return session_stop(session, json_flag(params, "wait"), error) ? g_string_new("{}") : NULL;
}

const struct action index_actions[] = {
    {"add", print_ingest_report, .is_no = has_refusals},
    {"remove", .print = print_removal},
    {"refresh", print_ingest_report, .is_no = has_refusals},
    {"modules", .print = print_modules},
    {"status", .print = print_status},
    {"stop", .call = call_stop},
    {0},
};
