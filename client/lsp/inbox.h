/* client/lsp/inbox.h: the editor's messages. They are also read while one is being answered, so
 * that it can be cancelled. */
#ifndef TL_CLIENT_LSP_INBOX_H
#define TL_CLIENT_LSP_INBOX_H
#include "common/json.h"

struct letter {
    cJSON *message; /* NULL when it cannot be read */
    GError *error;  /* why not */
    bool is_cancelled;
};

struct inbox {
    GQueue letters; /* the first is the one being answered */
    GString *input;
    size_t excess; /* what is still to come of a message that is too large */
    bool has_ended, is_broken;
};

void inbox_init(struct inbox *inbox);
void inbox_clear(struct inbox *inbox);

/* Reads from stdin once. */
void inbox_read(struct inbox *inbox);

/* The letter to answer next, or NULL. It stays until inbox_drop(). */
const struct letter *inbox_first(struct inbox *inbox);
void inbox_drop(struct inbox *inbox);

/* A session_waiter that gives up once the first letter is cancelled. */
bool inbox_wait(void *inbox, int socket);
#endif
