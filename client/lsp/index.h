/* client/lsp/index.h: questions to one index's daemon. */
#ifndef TL_CLIENT_LSP_INDEX_H
#define TL_CLIENT_LSP_INDEX_H
#include "client/lsp/watch.h"
#include "client/session.h"

struct index {
    struct session *session;
    struct session_waiter waiter;
    struct watch watch;
    GHashTable *answers;   /* by question */
    GHashTable *instances; /* lookup.c's tables, by answer */
    GStringChunk *strings; /* these last as long as the answers */
    GError *trouble;       /* the first failure among them, other than finding nothing */
};

/* `program` may be NULL, and is borrowed. */
struct index *index_open(const char *folder, const char *program, struct session_waiter waiter);
void index_close(struct index *index);

/* The method's result, or NULL. It takes `params`. An answer is kept, and given again for the same
 * question, until index_forget(). A daemon that has gone is started again. */
const cJSON *index_ask(struct index *index, const char *method, cJSON *params);

/* The same for a method whose one parameter is `type`. */
const cJSON *index_ask_about(struct index *index, const char *method, const char *type);

/* The Type with a layout that has this id, or NULL. */
const cJSON *index_type(struct index *index, const char *id);

void index_forget(struct index *index);
#endif
