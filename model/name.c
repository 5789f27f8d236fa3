#include "model/name.h"

#include <glib.h>
#include <libiberty/demangle.h>
#include <string.h>

char *name_last_part(const char *name)
{
    const char *start = name;
    int depth = 0;
    for (const char *at = name; *at; at++) {
        /* The brackets of a local type's scope, such as "operator<::T", do not nest. */
        if (g_str_has_prefix(at, "operator"))
            at += strlen("operator") + strspn(at + strlen("operator"), "<>-=") - 1;
        else if (*at == '<' || *at == '(')
            depth++;
        else if ((*at == '>' || *at == ')') && depth > 0)
            depth--;
        else if (depth == 0 && at[0] == ':' && at[1] == ':')
            start = at + 2;
    }
    return g_strndup(start, strcspn(start, "<"));
}

bool name_ends_with(const char *name, const char *tail)
{
    if (!g_str_has_suffix(name, tail))
        return false;
    size_t start = strlen(name) - strlen(tail);
    return start == 0 || (start >= 2 && name[start - 1] == ':' && name[start - 2] == ':');
}

char *name_without_suffix(const char *ir_name)
{
    char *name = g_strdup(ir_name);
    for (char *dot; (dot = strrchr(name, '.')) && dot > name && dot[1] &&
                    !dot[1 + strspn(dot + 1, "0123456789")];)
        *dot = '\0';
    return name;
}

bool name_is_plain(const char *name)
{
    return !strpbrk(name, ":<([&* ");
}

#define HAVE_DECL_BASENAME 1

char *demangle(const char *symbol, bool with_parameters)
{
    char *name =
        cplus_demangle(symbol, DMGL_AUTO | DMGL_ANSI | (with_parameters ? DMGL_PARAMS : 0));
    return name ? name : g_strdup(symbol);
}
