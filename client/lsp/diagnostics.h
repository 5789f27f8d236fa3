/* client/lsp/diagnostics.h: conflicts, dead code and dead fields as the protocol's diagnostics. */
#ifndef TL_CLIENT_LSP_DIAGNOSTICS_H
#define TL_CLIENT_LSP_DIAGNOSTICS_H
#include "client/lsp/workspace.h"

/* New: an array of PublishDiagnosticsParams, one for each file whose diagnostics differ from those
 * last given. `only` is one file's path, or NULL for all. */
cJSON *diagnostics_update(struct workspace *workspace, const char *only);
#endif
