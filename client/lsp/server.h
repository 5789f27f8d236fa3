/* client/lsp/server.h: the language server's loop and life cycle. */
#ifndef TL_CLIENT_LSP_SERVER_H
#define TL_CLIENT_LSP_SERVER_H

/* Serves an editor on stdin and stdout, and returns the exit status. Without `named_index` each
 * file is served by the nearest index. `program` may be NULL. */
int lsp_serve(const char *named_index, const char *program);
#endif
