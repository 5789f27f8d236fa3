/* daemon/analysis/reorganize.h: the smallest legal order of a type's members. */
#ifndef TL_DAEMON_ANALYSIS_REORGANIZE_H
#define TL_DAEMON_ANALYSIS_REORGANIZE_H
#include "daemon/catalog/layout.h"

struct reorganized {
    const struct layout *layout; /* the type's own when nothing is saved */
    gint64 bit_size;
    bool optimal;       /* no legal order is smaller */
    const char *remark; /* why no order was tried, or what this one assumes; may be NULL */
};

struct reorganized type_reorganize(struct catalog *catalog, struct type *type);
#endif
