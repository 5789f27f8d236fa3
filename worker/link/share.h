/* worker/link/share.h: one copy of each debug type. */
#ifndef TL_WORKER_LINK_SHARE_H
#define TL_WORKER_LINK_SHARE_H
#include <glib.h>

/* Makes the debug info of these modules, which have one context and are about to be linked, refer
 * to the first of each set of equal types. */
void share_debug_types(const GPtrArray *modules);
#endif
