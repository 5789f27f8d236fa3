#include "worker/llvm/ir/problem.h"

#include "common/each.h"

static void problem_free(gpointer data)
{
    struct problem *problem = data;
    g_free(problem->message);
    g_free(problem->hint);
    g_free(problem->symbol);
    g_free(problem->excerpt);
    g_free(problem->source);
    g_free(problem);
}

GPtrArray *problems_new(void)
{
    return g_ptr_array_new_with_free_func(problem_free);
}

struct problem *problem_add(GPtrArray *problems, const char *format, ...)
{
    struct problem *problem = g_new0(struct problem, 1);
    va_list arguments;
    va_start(arguments, format);
    problem->message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_ptr_array_add(problems, problem);
    return problem;
}

char *problem_text(const struct problem *problem)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (problem->line && problem->source)
        g_string_append_printf(text, "%s:%u: ", problem->source, problem->line);
    else if (problem->line)
        g_string_append_printf(text, "line %u: ", problem->line);
    g_string_append(text, problem->message);
    if (problem->symbol)
        g_string_append_printf(text, " (in function %s)", problem->symbol);
    if (problem->hint)
        g_string_append_printf(text, "; %s", problem->hint);
    return g_utf8_make_valid(text->str, -1);
}
