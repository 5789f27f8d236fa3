/* client/lsp/framing.h: the language server protocol's envelope: headers, a blank line, a body. */
#ifndef TL_CLIENT_LSP_FRAMING_H
#define TL_CLIENT_LSP_FRAMING_H
#include <glib.h>

enum framing { FRAMING_INCOMPLETE, FRAMING_FOUND, FRAMING_BROKEN };

struct envelope {
    size_t header_length, body_length;
};

/* Reads the headers that start `bytes`. With FRAMING_FOUND the body may still be on its way. After
 * FRAMING_BROKEN nothing tells where the next message starts. */
enum framing framing_read(const char *bytes, size_t length, struct envelope *envelope);

/* Puts the headers in front of `body`. */
void framing_wrap(GString *body);
#endif
