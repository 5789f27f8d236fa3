/* client/scratch.h: an empty index that is gone afterwards, however the client ends. */
#ifndef TL_CLIENT_SCRATCH_H
#define TL_CLIENT_SCRATCH_H
#include "client/session.h"

typedef struct scratch_index {
    struct session *session;
    GPid janitor;
    int lifeline; /* the janitor starts when it is closed */
} scratch_index;

struct scratch_index *scratch_index_new(GError **error);
/* Returns once the daemon and the folder have gone. */
void scratch_index_free(struct scratch_index *scratch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(scratch_index, scratch_index_free)
#endif
