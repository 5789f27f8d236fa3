#include "model/types.h"

const struct pack_shape nodes_shape = {{NODE_WIDTHS}};

const struct pack_shape shared_shape = {{
    [SHARED_FILES] = sizeof(struct file_record),
    [SHARED_TYPES] = sizeof(struct type_record),
    [SHARED_MEMBERS] = sizeof(struct member_record),
    [SHARED_DEFINITIONS] = sizeof(struct definition_record),
    [SHARED_TYPEDEFS] = sizeof(struct typedef_record),
    [SHARED_SIGHTINGS] = sizeof(struct sighting_record),
    [SHARED_IR_TYPES] = sizeof(struct ir_type_record),
    [SHARED_NODE_WORDS] = sizeof(guint64),
}};

gint64 bits_or_unknown(guint64 count)
{
    return count >> 56 ? UNKNOWN : (gint64)count;
}

const char *type_kind_name(enum type_kind kind)
{
    static const char *const names[] = {"struct", "class", "union", "enum"};
    return names[MIN(kind, TYPE_ENUM)];
}

const char *member_kind_name(enum member_kind kind)
{
    static const char *const names[] = {"field", "base",       "virtual-base",
                                        "vptr",  "enumerator", "variant"};
    return names[MIN(kind, MEMBER_VARIANT)];
}

hash_id alignment_item(hash_id type, unsigned bytes)
{
    return id_add_number(id_add_number(ID_ALIGNMENT, type), bytes);
}
