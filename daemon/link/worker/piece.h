/* daemon/link/worker/piece.h: reads the files that a link takes. The context owns the modules. */
#ifndef TL_DAEMON_LINK_WORKER_PIECE_H
#define TL_DAEMON_LINK_WORKER_PIECE_H
#include "daemon/ir/context.h"

/* A module of the index, or a linked run of them. */
struct piece {
    LLVMModuleRef module;
    GVariant *hints;
};

/* A file of the link cache, which the daemon has checked. */
LLVMModuleRef cached_parse(struct ir_context *context, const char *path, GError **error);

/* `file` has PIECE_FORMAT. Where the kept bitcode is missing or damaged, this takes the module's
 * own file if that is unchanged, and fails otherwise. */
LLVMModuleRef piece_parse(struct ir_context *context, GVariant *file, GError **error);

/* New: a struct piece for each of an array of such files. */
GArray *pieces_read(struct ir_context *context, GVariant *files, GError **error);
#endif
