/* worker/link/targets.h: finds source functions again in the linked program. */
#ifndef TL_WORKER_LINK_TARGETS_H
#define TL_WORKER_LINK_TARGETS_H
#include "worker/llvm/ir/context.h"

/* New: the set of the program's functions that are copies of `targets`, its struct hook_target.
 */
GHashTable *targets_find(LLVMModuleRef program, const GArray *targets);
#endif
