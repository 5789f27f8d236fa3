/* worker/link/merge.h: links modules in order. */
#ifndef TL_WORKER_LINK_MERGE_H
#define TL_WORKER_LINK_MERGE_H
#include "worker/llvm/ir/context.h"

#define PROGRAM_NAME "typelink"

/* Links the modules, one for each struct link_part, into a new module, which uses them up.
 * `from_start` says that no module of the program comes before them. Fails with ERROR_LINK and
 * LLVM's message. */
LLVMModuleRef merge_modules(struct ir_context *context, const GPtrArray *modules,
                            const GArray *parts, bool from_start, GError **error);

/* Fails with ERROR_LINK and the verifier's complaint. */
bool program_verify(LLVMModuleRef program, GError **error);
#endif
