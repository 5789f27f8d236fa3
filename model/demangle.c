#include "model/demangle.h"

#include <glib.h>
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

char *demangle(const char *symbol, bool with_parameters)
{
    char *name =
        cplus_demangle(symbol, DMGL_AUTO | DMGL_ANSI | (with_parameters ? DMGL_PARAMS : 0));
    return name ? name : g_strdup(symbol);
}
