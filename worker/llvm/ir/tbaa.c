#include "worker/llvm/ir/tbaa.h"

/* A tag is (record, scalar, offset). A record is its name, then (type, offset) for each field. */
enum { TAG_RECORD, TAG_SCALAR, TAG_OFFSET };

static gint64 number_at(di_node node, unsigned position)
{
    long long number;
    return di_number(di_element(node, position), &number) ? (gint32)number : -1;
}

bool tbaa_path_read(di_node tag, struct tbaa_path *path)
{
    path->record = di_element(tag, TAG_RECORD);
    if (!path->record || path->record == di_element(tag, TAG_SCALAR))
        return false;
    path->name = di_string(di_element(path->record, 0));
    path->offset = number_at(tag, TAG_OFFSET);
    return path->offset >= 0;
}

unsigned tbaa_field_count(di_node record)
{
    return di_count(record) / 2;
}

gint64 tbaa_field_offset(di_node record, unsigned field)
{
    return number_at(record, 2 + 2 * field);
}
