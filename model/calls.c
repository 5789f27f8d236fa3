#include "model/calls.h"

const struct pack_shape calls_shape = {{
    [CALLS_FILES] = sizeof(hash_id),
    [CALLS_ENTITIES] = sizeof(struct entity_record),
    [CALLS_REFERENCES] = sizeof(struct reference_record),
    [CALLS_CELLS] = sizeof(struct cell_record),
    [CALLS_FLOWS] = sizeof(struct flow_record),
    [CALLS_SITES] = sizeof(struct site_record),
    [CALLS_CLASSES] = sizeof(struct hierarchy_record),
    [CALLS_ASSEMBLY] = sizeof(hash_id),
}};

hash_id member_cell_key(hash_id record, gint64 bit_offset)
{
    return id_add_number(record, bit_offset);
}

bool signatures_agree(guint32 call, guint32 function)
{
    return call == function || call == (function & ~SIGNATURE_RESULT);
}

/* All bits of the bytes that are not 0. */
static guint64 bytes_set(guint64 bytes)
{
    const guint64 low_bits = 0x7f7f7f7f7f7f7f7f;
    return (((((bytes & low_bits) + low_bits) | bytes) & ~low_bits) >> 7) * 0xff;
}

pointees pointees_shared(pointees a, pointees b)
{
    return a & ~bytes_set(a ^ b);
}

bool pointees_agree(pointees a, pointees b)
{
    return !((a ^ b) & bytes_set(a) & bytes_set(b));
}
