/* client/lsp/handlers.h: the protocol's methods, apart from its life cycle. */
#ifndef TL_CLIENT_LSP_HANDLERS_H
#define TL_CLIENT_LSP_HANDLERS_H
#include "client/lsp/workspace.h"

/* The protocol's own codes, beside those of JSON-RPC in common/error.h. */
enum { LSP_NOT_INITIALIZED = -32002, LSP_REQUEST_CANCELLED = -32800, LSP_REQUEST_FAILED = -32803 };

/* New: the InitializeResult. */
cJSON *server_description(void);

/* New: the result of a request, or NULL and `error`. */
cJSON *handle_request(struct workspace *workspace, const char *method, const cJSON *params,
                      GError **error);

/* New: the path of the file whose diagnostics the notification may have moved, or NULL. */
char *handle_notification(struct workspace *workspace, const char *method, const cJSON *params);
#endif
