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

/* Hashes the name, the place, and the fields that are not operands. */
hash_id label_of_fields(struct labeller *labeller, di_node node);

/* For a node that leads to no record: whether all its copies are one node already. They are not
 * where a file can be spelled in two ways, or a part of the node does not count. */
bool is_shared_by_llvm(di_node node);

/* Whether it is a method whose mangled name spells out its signature. The nodes of that signature
 * differ between modules, since clang files a template's typedef under any one instance. */
bool has_implied_type(di_node node);

/* What a record and its declarations have in common, or 0. */
hash_id label_of_name(di_node record);

/* Slow: it prints the node. */
bool is_distinct(LLVMContextRef context, di_node node);

/* New: a DIFile's folder and name, joined. */
char *file_spelling(LLVMMetadataRef file);
#endif
