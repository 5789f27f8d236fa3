/* daemon/link/worker/merge.h: links modules in order. */
#ifndef TL_DAEMON_LINK_WORKER_MERGE_H
#define TL_DAEMON_LINK_WORKER_MERGE_H
#include "daemon/link/worker/piece.h"

#define PROGRAM_NAME "typelink"

/* Links each struct piece into a new module, which uses them up. `from_start` says that no module
 * of the program comes before them. Fails with ERROR_LINK and LLVM's message. */
LLVMModuleRef merge_pieces(struct ir_context *context, const GArray *pieces, bool from_start,
                           GError **error);

/* Fails with ERROR_LINK and the verifier's complaint. */
bool program_verify(LLVMModuleRef program, GError **error);
#endif
