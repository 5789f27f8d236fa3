/* worker/link/merge.h: the steps of a link. */
#ifndef TL_WORKER_LINK_MERGE_H
#define TL_WORKER_LINK_MERGE_H
#include "model/tasks.h"
#include "worker/llvm/ir/context.h"

#define PROGRAM_NAME "typelink"

/* A process does one link and is then killed, so it never spends time on taking this apart. */
struct ir_context *link_context(void);

/* Reads a part that is a module, and makes the changes that it needs. */
LLVMModuleRef part_load(const struct link_part *part, bool strip_debug, GError **error);

/* Links the modules, one for each struct link_part, into `destination`, which uses them up. Fails
 * with ERROR_LINK and LLVM's message. */
bool merge_modules(LLVMModuleRef destination, const GPtrArray *modules, const GArray *parts,
                   GError **error);

/* Fails with ERROR_LINK and the verifier's complaint. */
bool program_verify(LLVMModuleRef program, GError **error);

/* New: the path of the file of the cache that now holds the module. */
char *program_store(LLVMModuleRef program, const char *folder, const char *key, bool verify,
                    GError **error);
#endif
