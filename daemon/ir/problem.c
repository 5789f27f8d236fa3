#include "daemon/ir/problem.h"

#include "common/each.h"
#include "daemon/ir/variant.h"

#define ENCODED_PROBLEM "(msmsmsmsmsuu)"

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

GVariant *problems_encode(const GPtrArray *problems)
{
    GVariantBuilder builder;
    g_variant_builder_init(&builder, G_VARIANT_TYPE("a" ENCODED_PROBLEM));
    EACH_POINTER(const struct problem, problem, problems) {
        g_variant_builder_open(&builder, G_VARIANT_TYPE(ENCODED_PROBLEM));
        variant_add_text(&builder, problem->message);
        variant_add_text(&builder, problem->hint);
        variant_add_text(&builder, problem->symbol);
        variant_add_text(&builder, problem->excerpt);
        variant_add_text(&builder, problem->source);
        g_variant_builder_add(&builder, "u", problem->line);
        g_variant_builder_add(&builder, "u", problem->column);
        g_variant_builder_close(&builder);
    }
    return g_variant_builder_end(&builder);
}

GPtrArray *problems_decode(GVariant *encoded)
{
    GPtrArray *problems = problems_new();
    for (gsize i = 0; i < g_variant_n_children(encoded); i++) {
        struct problem *problem = g_new0(struct problem, 1);
        g_variant_get_child(encoded, i, ENCODED_PROBLEM, &problem->message, &problem->hint,
                            &problem->symbol, &problem->excerpt, &problem->source, &problem->line,
                            &problem->column);
        g_ptr_array_add(problems, problem);
    }
    return problems;
}
