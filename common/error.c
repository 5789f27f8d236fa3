#include "common/error.h"

#include <errno.h>

bool fail(GError **error, enum error_code code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(TL_ERROR, code, format, arguments));
    va_end(arguments);
    return false;
}

bool fail_errno(GError **error, enum error_code code, const char *format, ...)
{
    const char *cause = g_strerror(errno);
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *subject = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return fail(error, code, "%s: %s", subject, cause);
}

enum error_code error_code(const GError *error)
{
    if (error->domain == TL_ERROR)
        return error->code;
    return error->domain == G_FILE_ERROR ? ERROR_STORAGE : ERROR_INTERNAL;
}

enum exit_status error_exit_status(const GError *error)
{
    enum error_code code = error_code(error);
    return code == ERROR_NOT_FOUND || code == ERROR_LINK ? EXIT_NO : EXIT_TROUBLE;
}
