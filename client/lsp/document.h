/* client/lsp/document.h: a file as the editor has it, and as it was compiled.
 *
 * The index keeps no sources, so the compiled text is what was on disk when the file was opened or
 * when one of its modules last changed. The index's lines and columns count in that text. */
#ifndef TL_CLIENT_LSP_DOCUMENT_H
#define TL_CLIENT_LSP_DOCUMENT_H
#include "client/lsp/index.h"
#include "client/lsp/source/align.h"

typedef struct document {
    char *uri;
    char *path;                /* resolved; NULL when the URI is not a file's */
    struct text *live, *built; /* one text, unless it is open */
    struct index *index;       /* of the message being handled; may be NULL */
    struct alignment *alignment;
    char *revision; /* of its modules, when `built` was read */
    guint changes;  /* of the index's watch, when that was last compared */
} document;

/* `content` is the editor's, or NULL for a file that is not open. */
struct document *document_new(const char *uri, const char *path, const char *content);
struct document *document_ref(struct document *document);
void document_unref(struct document *document);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(document, document_unref)

/* Applies a TextDocumentContentChangeEvent. */
void document_change(struct document *document, const cJSON *change);

/* Sets the index, and reads the compiled text again if the file has been compiled since. */
void document_attach(struct document *document, struct index *index);

/* New: parameters for a method, with `file`. */
cJSON *document_params(const struct document *document);

/* A token's twin in the other text, or NO_TOKEN when it was edited. */
int document_built_token(struct document *document, int live);
int document_live_token(struct document *document, int built);
/* Moves a span of the compiled text to the editor's. False when its start has been edited away. */
bool document_move_span(struct document *document, struct text_range *span);

/* The offset in the editor's text of a Position. */
guint document_offset(const struct document *document, const cJSON *position);
cJSON *position_json(const struct document *document, guint offset);
cJSON *range_json(const struct document *document, struct text_range span);
/* Adds `uri` and `range` to `object`, and returns it. */
cJSON *put_place(cJSON *object, const struct document *document, struct text_range span);
#endif
