/* worker/link/instrument.h: a call to a hook at the start of functions. */
#ifndef TL_WORKER_LINK_INSTRUMENT_H
#define TL_WORKER_LINK_INSTRUMENT_H
#include "model/tasks.h"
#include "worker/llvm/ir/context.h"

/* Makes functions begin with `hook(their symbol)`: those that the request names.
 * Leaves out naked functions, the hook and what it calls. Fails with ERROR_LINK
 * when the program has something else of the hook's name. */
bool instrument_entries(LLVMModuleRef program, const struct rewrite_request *request,
                        struct rewrite_reply *done, GError **error);

/* Finds source functions again in the linked program. */

/* New: the set of the program's functions that are copies of `targets`, its struct hook_target.
 */
GHashTable *targets_find(LLVMModuleRef program, const GArray *targets);
#endif
