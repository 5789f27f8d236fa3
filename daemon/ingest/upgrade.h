/* daemon/ingest/upgrade.h: brings an index of an older format up to date, by scanning its kept
 * bitcode again. Thread-safe.
 *
 * It runs on a thread of its own, so that it goes on when the client that started it leaves. */
#ifndef TL_DAEMON_INGEST_UPGRADE_H
#define TL_DAEMON_INGEST_UPGRADE_H
#include "common/job.h"
#include "daemon/ingest/ingest.h"

struct upgrade;

/* `done` is called once, on any thread, when the store is of this release's format: at once if it
 * is so already. */
struct upgrade *upgrade_new(struct ingest *ingest, void (*done)(void *owner), void *owner);
/* Cancels it, and waits for that. */
void upgrade_free(struct upgrade *upgrade);

bool upgrade_is_running(struct upgrade *upgrade);

/* Starts the upgrade if it is due, and waits for it with progress. After a failure the next call
 * tries again. */
bool upgrade_await(struct upgrade *upgrade, const struct job *job, GError **error);
#endif
