/* global, verify and opcodes. */
#include <stdio.h>
#include <string.h>

#include "client/action.h"
#include "client/scratch.h"
#include "client/value.h"

enum { FUNCTION_WIDTH = 40 };

static void print_value(const cJSON *global, bool folding)
{
    const char *blocker = json_text(global, "blocked_by"),
               *setter = json_text(global, "initializer");
    if (g_strcmp0(json_text(global, "init"), "dynamic") != 0) {
        g_autofree char *value =
            value_text(json_get(global, "value"), json_get(global, "enumerators"), strlen("= "));
        printf("= %s\n", value);
        if (blocker)
            print(STYLE_YELLOW, "null stands for what is not known: %s\n", blocker);
    } else if (blocker) {
        print(STYLE_YELLOW, "not known: %s\n", blocker);
    } else {
        printf("set at start-up by %s%s\n", setter, folding ? "" : "; --fold evaluates that");
    }
}

static const char *origin_of_value(const cJSON *global)
{
    const char *init = json_text(global, "init");
    if (g_strcmp0(init, "static") == 0)
        return "its initial value is known at compile time";
    return g_strcmp0(init, "folded") == 0 ? "start-up code computes its value"
                                          : "its value is not known at compile time";
}

static void print_globals(const cJSON *result, const cJSON *params)
{
    const cJSON *list = json_get(result, "globals"), *global;
    cJSON_ArrayForEach(global, list) {
        g_autofree char *place = location_text(json_get(global, "location"));
        print(STYLE_BOLD, "%s%s", global == list->child ? "" : "\n", json_text(global, "name"));
        printf(": %s", json_text(global, "type"));
        if (json_has(global, "location"))
            print(STYLE_CYAN, "  %s", place);
        print(STYLE_DIM, "\n%s, in %s; %s\n",
              json_flag(global, "file_local") ? "file-local" : "visible to other files",
              short_path(json_text(global, "module")), origin_of_value(global));
        print_value(global, json_flag(params, "fold"));
    }
}

static bool has_problems(const cJSON *result)
{
    return json_count(result, "problems") > 0;
}

static void print_problem(const cJSON *problem)
{
    const char *path = json_text(problem, "path"), *file = json_text(problem, "file");
    g_autofree char *place = location_text(problem);
    if (g_strcmp0(path, file) != 0 || !file)
        print(STYLE_CYAN, "%s: ", path ? short_path(path) : "linked program");
    if (file)
        print(STYLE_CYAN, "%s: ", place);
    if (json_has(problem, "function"))
        printf("in %s: ", json_text(problem, "function"));
    print(STYLE_RED, "%s\n", json_text(problem, "message"));
    const char *excerpt = json_text(problem, "excerpt");
    if (excerpt)
        print(STYLE_DIM, "    %s\n", excerpt + strspn(excerpt, " "));
    if (json_has(problem, "hint"))
        printf("  hint: %s\n", json_text(problem, "hint"));
}

static void print_problems(const cJSON *result, G_GNUC_UNUSED const cJSON *params)
{
    const cJSON *problem;
    cJSON_ArrayForEach(problem, json_get(result, "problems"))
        print_problem(problem);
    gint64 modules = json_int(result, "modules");
    if (!has_problems(result))
        printf("no problems in %d module%s\n", (int)modules, plural(modules));
}

/* Files can be checked where there is no index, by the daemon of an empty one that is then gone. */
static GString *call_verify(struct session *usual, const cJSON *params, GError **error)
{
    if (!json_get(params, "paths") || g_file_test(usual->index, G_FILE_TEST_EXISTS))
        return session_call_text(usual, "verify", params, error);
    g_autoptr(scratch_index) scratch = scratch_index_new(error);
    return scratch ? session_call_text(scratch->session, "verify", params, error) : NULL;
}

static void print_opcodes(const cJSON *result, const cJSON *params)
{
    bool by_function = json_has(params, "opcode");
    const cJSON *list = json_get(result, by_function ? "functions" : "opcodes"), *row;
    if (cJSON_GetArraySize(list))
        print(STYLE_DIM, "%9s %7s  %s\n", "count", "share", by_function ? "function" : "opcode");
    cJSON_ArrayForEach(row, list) {
        gint64 count = json_int(row, "count");
        g_autofree char *place = location_text(json_get(row, "location"));
        bool placed = json_has(row, "location");
        printf("%9" G_GINT64_FORMAT " %6.1f%%  %-*s", count,
               100.0 * (double)count / (double)json_int(result, "instructions"),
               placed ? FUNCTION_WIDTH : 0, json_text(row, by_function ? "function" : "opcode"));
        if (placed)
            print(STYLE_CYAN, "  %s", place);
        putchar('\n');
    }
    print(STYLE_DIM, "%9" G_GINT64_FORMAT " in all\n", json_int(result, "instructions"));
}

const struct action inspect_actions[] = {
    {"global", .print = print_globals, .for_people = "runs"},
    {"verify", print_problems, has_problems, .call = call_verify},
    {"opcodes", .print = print_opcodes},
    {0},
};
