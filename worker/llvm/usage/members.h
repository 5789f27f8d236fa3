/* worker/llvm/usage/members.h: what lies at an offset of a source type. Offsets are in bits. */
#ifndef TL_WORKER_LLVM_USAGE_MEMBERS_H
#define TL_WORKER_LLVM_USAGE_MEMBERS_H
#include "worker/llvm/scan/ir_structs.h"

/* Bounds one walk into a type. Unions that each hold the next twice would double it at each level.
 */
enum { MOST_RECORDS_ENTERED = 1 << 16 };

/* The members of `record` that may overlap `size` bits at `offset`; a superset. */
struct member_span {
    const struct source_member *first;
    size_t count;
};
struct member_span members_near(const struct source_type *record, gint64 offset, gint64 size);

/* Whether the member overlaps them. An array at the end of a record reaches on for ever. */
bool member_overlaps(const struct source_type *record, const struct source_member *member,
                     gint64 offset, gint64 size);

/* The member's type without array dimensions. Turns an offset in its record into one in that. */
struct source_type *member_enter(const struct source_member *member, gint64 *offset);

/* Whether some member holds the bit. Sets `in_array` when an array does. */
bool lies_in_member(struct source_type *record, gint64 offset, bool *in_array);

/* The scalar that starts at the offset. NULL when there is none, or a union leaves it open.
 * `in_array` may be NULL. */
struct source_type *scalar_at(struct source_type *type, gint64 offset, bool *in_array);

/* Whether bit `offset` of `type` is bit `inner_offset` of an `inner` that it is or holds. */
bool holds_at(struct source_type *type, gint64 offset, const struct source_type *inner,
              gint64 inner_offset);

/* The record that starts at the offset and could be `ir`, or NULL. */
struct source_type *record_matching_at(struct source_type *type, gint64 offset,
                                       const struct ir_struct *ir);
#endif
