/* worker/link/label.h: what one debug node is, apart from the nodes that it refers to. */
#ifndef TL_WORKER_LINK_LABEL_H
#define TL_WORKER_LINK_LABEL_H
#include "worker/link/graph.h"

/* False for what can lead to no type: strings, constants, files and so on. */
bool role_of(di_node node, enum vertex_role *role);

/* Hashes the name, the place, and the fields that are not operands. `files` is an empty table at
 * first, which remembers the labels of files. */
hash_id label_of_fields(GHashTable *files, di_node node);

/* For a node that leads to no record: whether all its copies are one node already. They are not
 * where a file can be spelled in two ways, or a part of the node does not count. */
bool is_shared_by_llvm(di_node node);

/* Whether it is a method whose mangled name spells out its signature. The nodes of that signature
 * differ between modules, since clang files a template's typedef under any one instance. */
bool has_implied_type(di_node node);

/* What a record and its declarations have in common, or 0. */
hash_id label_of_name(di_node record);

/* Hashes the members of a record, with the names of their types, and no place. */
hash_id label_of_layout(di_node record);

/* New: a DIFile's folder and name, joined. */
char *file_spelling(LLVMMetadataRef file);
#endif
