/* client/lsp/records.h: ties the definitions in a document to the index's types, both ways. */
#ifndef TL_CLIENT_LSP_RECORDS_H
#define TL_CLIENT_LSP_RECORDS_H
#include "client/lsp/document.h"
#include "client/lsp/source/declaration.h"
#include "client/lsp/target.h"

/* New: the types compiled from a definition in the editor's text. For an unnamed record inside
 * another it is the field that it declares, or without one what the outer record is. */
GArray *record_targets(struct document *document, const struct record *record);
/* Whether it is such an unnamed record. */
bool record_is_inline(struct text *text, const struct record *record, struct record *outer);

/* The definition of a Member's unnamed type inside `outer`. `name` is the member's token, or
 * NO_TOKEN for an anonymous one. */
bool record_of_member(struct text *text, const struct record *outer, const cJSON *member, int name,
                      struct record *record);

/* The first definition with this name, or with `only` the only one. */
bool record_named(struct text *text, const char *name, bool only, struct record *record);

/* Where the editor's text has the definition that the index has on `line`: the name of the type,
 * or of `field` when the text declares that. False when it has been edited away. */
bool definition_span(struct document *document, const cJSON *type, gint64 line, const char *field,
                     struct text_range *span);
#endif
