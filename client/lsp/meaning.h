/* client/lsp/meaning.h: what a word in a document means. */
#ifndef TL_CLIENT_LSP_MEANING_H
#define TL_CLIENT_LSP_MEANING_H
#include "client/lsp/document.h"
#include "client/lsp/target.h"

struct token_meaning {
    GArray *targets;     /* all types, or all fields; none for a variable and the like */
    bool is_declaration; /* the word is the name in their definition */
    bool by_name_alone;  /* nothing tells whose field it is, but only one type has such a field */
};

/* The caller frees `targets`. The document must have an index. */
struct token_meaning meaning_of(struct document *document, int word);

/* The accesses to fields of this name that the index has for some lines of the compiled text. */
const cJSON *recorded_accesses(struct document *document, const char *name, gint64 first_line,
                               gint64 last_line);
#endif
