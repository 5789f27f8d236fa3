/* daemon/link/linker.h: the daemon's side of linking. Thread-safe. */
#ifndef TL_DAEMON_LINK_LINKER_H
#define TL_DAEMON_LINK_LINKER_H
#include "daemon/worker/job.h"
#include "store/store.h"

struct linker;

struct linker *linker_new(struct store *store);
void linker_free(struct linker *linker);

/* The index is about to change, or has changed. Each begin is followed by one end; they may
 * overlap. */
void linker_ingest_begin(struct linker *linker);
void linker_ingest_end(struct linker *linker, bool changed);

enum link_state { LINK_NONE, LINK_RUNNING, LINK_DONE, LINK_FAILED };

/* Never waits for a link. `message` is new, or NULL. */
enum link_state linker_state(struct linker *linker, const char *program, char **message);
#endif
