/* client/lsp/target.h: the types and fields that a name may mean. A list of them is a GArray of
 * struct cursor_target, and points into the index's answers. Equal types and fields have equal
 * pointers. */
#ifndef TL_CLIENT_LSP_TARGET_H
#define TL_CLIENT_LSP_TARGET_H
#include "client/lsp/index.h"

struct cursor_target {
    const cJSON *type;   /* with its layout */
    const cJSON *member; /* NULL for the type itself */
    const char *field;   /* the member's path, as `accesses` spells it */
    gint64 bit_offset;   /* of the member in the type, or -1 */
};

const char *target_id(const struct cursor_target *target);
bool targets_have(const GArray *targets, const struct cursor_target *target);

/* Appends the type with this id, or with a `field` that field of it, if there is one. */
void targets_add(struct index *index, GArray *targets, const char *id, const char *field);

/* New: the field of this name, own or inherited, in each type and in each field's type. */
GArray *targets_member(struct index *index, const GArray *targets, const char *name);

/* New: "Box" for a Type named "store::Box<int>"; NULL for one without a name. */
char *type_word(const cJSON *type);
#endif
