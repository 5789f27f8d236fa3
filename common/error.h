/* common/error.h: the one GError domain. Its codes are the JSON-RPC error codes. */
#ifndef TL_COMMON_ERROR_H
#define TL_COMMON_ERROR_H
#include <glib.h>
#include <stdbool.h>

#define TL_ERROR g_quark_from_static_string("typelink")

enum error_code {
    ERROR_PARSE = -32700,
    ERROR_INVALID_REQUEST = -32600,
    ERROR_NO_METHOD = -32601,
    ERROR_INVALID_PARAMS = -32602,
    ERROR_INTERNAL = -32603,
    ERROR_NOT_FOUND = 1, /* no such type, field, module, program or global */
    ERROR_INPUT = 2,     /* a file that cannot be used */
    ERROR_LINK = 3,
    ERROR_STORAGE = 4, /* the disk or the database */
    ERROR_LIMIT = 5,
    ERROR_CANCELLED = 6,
    ERROR_DAEMON = 7,     /* the daemon cannot be started or reached */
    ERROR_INCOMPLETE = 8, /* a gate has not seen all that was built */
};

enum exit_status { EXIT_YES, EXIT_NO, EXIT_TROUBLE };

/* Sets `error` and returns false, so that a failure is one statement. */
bool fail(GError **error, enum error_code code, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* As fail(), with ": " and the text of errno appended. */
bool fail_errno(GError **error, enum error_code code, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Errors of GLib's file functions count as ERROR_STORAGE, all others as ERROR_INTERNAL. */
enum error_code error_code(const GError *error);

enum exit_status error_exit_status(const GError *error);
#endif
