/* client/lsp/infer.h: types and fields, from a document's own declarations and the index's layouts.
 *
 * Each infer function returns a new list of targets. It is empty when the text tells what is meant
 * and the index does not have it, and where noted NULL when the text does not tell. */
#ifndef TL_CLIENT_LSP_INFER_H
#define TL_CLIENT_LSP_INFER_H
#include "client/lsp/document.h"
#include "client/lsp/source/declaration.h"

/* Whether the word stands where only a member can: after "." or "->", in a constructor's list of
 * initializers, or as the last argument of offsetof() or container_of(). */
bool names_member(struct text *text, int word);

/* As declaration_find(), for a word without a qualifier. */
bool find_variable(struct text *text, int word, struct declaration *declaration);

GArray *infer_type(struct document *document, int word);
/* For a word that names a member. May be NULL. */
GArray *infer_member(struct document *document, int word);
/* The word as a field of `this`. NULL outside a member function. */
GArray *infer_own_field(struct document *document, int word);
#endif
