/* daemon/ingest/link_product.h: whether a recorded link still describes the file that it made. */
#ifndef TL_DAEMON_INGEST_LINK_PRODUCT_H
#define TL_DAEMON_INGEST_LINK_PRODUCT_H
#include "store/product.h"
#include "store/program.h"

struct link_product link_product_observe(const char *output);

/* Whether a link that the launcher has not seen has made the output anew, and may have taken other
 * inputs or options. `stale` is the set of the modules that are known to be out of date. */
bool link_product_is_foreign(struct db *reader, const struct recorded_link *link,
                             const GArray *stale);
#endif
