/* client/lsp/workspace.h: the editor's folders and open documents, and the indexes that serve them.
 */
#ifndef TL_CLIENT_LSP_WORKSPACE_H
#define TL_CLIENT_LSP_WORKSPACE_H
#include "client/lsp/document.h"

struct workspace {
    const char *named_index, *program; /* from the command line; each may be NULL */
    cJSON *capabilities;               /* the editor's */
    GPtrArray *roots;                  /* as the editor spells them */
    GPtrArray *documents;              /* the open ones */
    GPtrArray *indexes;
    struct session_waiter waiter; /* for every question to them */
    GHashTable *published;        /* from a file's path to the text of its diagnostics */
};

void workspace_init(struct workspace *workspace, const char *named_index, const char *program);
void workspace_clear(struct workspace *workspace);

/* Takes the folders and the capabilities from InitializeParams. */
void workspace_configure(struct workspace *workspace, const cJSON *params);
/* The editor's capability at a path like "workspace.inlayHint.refreshSupport", or NULL. */
const cJSON *workspace_capability(const struct workspace *workspace, const char *path);

/* Opens the indexes that have appeared, and closes those that are gone; says whether any was. */
bool workspace_find_indexes(struct workspace *workspace);
struct index *workspace_index_at(struct workspace *workspace, const char *folder);

void workspace_open(struct workspace *workspace, const char *uri, const char *content);
void workspace_close(struct workspace *workspace, const char *uri);
/* The open document with this URI, or of this file; or NULL. */
struct document *workspace_opened(const struct workspace *workspace, const char *uri);
struct document *workspace_opened_file(const struct workspace *workspace, const char *path);

/* New: the URI by which the editor knows a file. */
char *workspace_uri(const struct workspace *workspace, const char *path);

/* New references to the open document, or else the file on disk: with the index that serves it, or
 * with the index that named the file. */
struct document *workspace_document(struct workspace *workspace, const char *uri);
struct document *workspace_file(struct workspace *workspace, struct index *index, const char *path);
#endif
