/* client/lsp/lookup.h: the index's types that a written name means. */
#ifndef TL_CLIENT_LSP_LOOKUP_H
#define TL_CLIENT_LSP_LOOKUP_H
#include "client/lsp/document.h"
#include "client/lsp/target.h"

/* A new reference to a list of targets, which must not be changed. `nearby` tells whether the
 * file's own modules know them. */
GArray *look_up(struct document *document, const char *name, const char *scope, bool tagged,
                bool *nearby);
#endif
