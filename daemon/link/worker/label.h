/* daemon/link/worker/label.h: what one debug node is, apart from the nodes that it refers to. */
#ifndef TL_DAEMON_LINK_WORKER_LABEL_H
#define TL_DAEMON_LINK_WORKER_LABEL_H
#include "daemon/link/worker/graph.h"

typedef struct labeller labeller;

/* For the nodes of this module and of others for the same target. */
struct labeller *labeller_new(LLVMModuleRef module);
void labeller_free(struct labeller *labeller);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(labeller, labeller_free)

/* False for what can lead to no type: strings, constants, files and so on. */
bool role_of(di_node node, enum vertex_role *role);

/* Hashes the fields that are not operands. */
hash_id label_of_fields(struct labeller *labeller, di_node node);

/* Equal for all spellings of one path. `file` may be NULL. */
hash_id label_of_file(struct labeller *labeller, di_node file);

/* Whether copies of the node may differ in how they spell their file. */
bool label_has_file(di_node node);

/* What a record and its declarations have in common, or 0. */
hash_id label_of_name(di_node record);

/* New: a DIFile's folder and name, joined. */
char *file_spelling(LLVMMetadataRef file);
#endif
