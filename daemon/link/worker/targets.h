/* daemon/link/worker/targets.h: finds source functions again in the linked program. */
#ifndef TL_DAEMON_LINK_WORKER_TARGETS_H
#define TL_DAEMON_LINK_WORKER_TARGETS_H
#include "daemon/ir/context.h"

/* New: the set of the program's functions that are copies of `targets`, an array of TARGET_FORMAT.
 */
GHashTable *targets_find(LLVMModuleRef program, GVariant *targets);
#endif
