/* daemon/ingest/causes.h: gathers all reasons why a view of the index is incomplete. */
#ifndef TL_DAEMON_INGEST_CAUSES_H
#define TL_DAEMON_INGEST_CAUSES_H
#include "daemon/ingest/completeness.h"
#include "daemon/ingest/product.h"

/* On a module, or else on the link of a program. */
struct product_verdict {
    gint64 module, program;
    enum product_state state;
};

/* New: a struct notice for each, by path. `verdicts` holds what a look at the files has found. */
GArray *causes_list(struct db *reader, const char *index, gint64 program, const GArray *verdicts,
                    enum look look);
#endif
