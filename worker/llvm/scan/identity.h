/* worker/llvm/scan/identity.h: the names and ids of source types.
 *
 * An id hashes a type's name, size and members. A member's reference to another named type is
 * hashed by that name alone, so cycles end there, a declaration counts as much as a definition, and
 * a difference in one type does not spread to those that point at it. */
#ifndef TL_WORKER_LLVM_SCAN_IDENTITY_H
#define TL_WORKER_LLVM_SCAN_IDENTITY_H
#include "worker/llvm/scan/source.h"

/* Names every type. Call it once, after source_settle(), and before the rest. */
void identity_assign(struct scan *scan);

/* `name`, preceded by the scopes around `node`. */
const char *identity_qualify(struct scan *scan, di_node node, const char *name);

/* The qualified name of a global variable, or NULL for one without a name, such as a literal. */
const char *identity_variable_name(struct scan *scan, di_node variable);

hash_id identity_key(struct scan *scan, struct source_type *type);
hash_id identity_id(struct scan *scan, struct source_type *type);

/* The id of a defined type, the key of a declared one. */
hash_id identity_subject(struct scan *scan, struct source_type *type);

enum type_kind identity_kind(const struct source_type *type);

/* The parts of a member's record that are numbers. */
struct member_record identity_member(struct scan *scan, const struct source_member *member);

/* The module's records that have this id_of_ir_name(), which may be that of a C++ identifier. */
const GSList *identity_records_named(struct scan *scan, hash_id ir_name);
#endif
