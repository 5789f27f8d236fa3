#include "model/classes.h"

#include <stdlib.h>

const struct pack_shape classes_shape = {{
    NODE_WIDTHS,
    [CLASS_RECORDS] = sizeof(struct class_record),
    [CLASS_VIRTUALS] = sizeof(struct virtual_record),
}};

int class_compare(gconstpointer a, gconstpointer b)
{
    return COMPARE(((const struct class_record *)a)->type, ((const struct class_record *)b)->type);
}

const struct class_record *class_of_type(const struct pack *classes, hash_id type)
{
    const struct pack_section *all = &classes->sections[CLASS_RECORDS];
    if (!all->count)
        return NULL;
    return bsearch(&(struct class_record){.type = type}, all->records, all->count, all->width,
                   class_compare);
}
