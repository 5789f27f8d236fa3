/* daemon/analysis/reorganize.h: the smallest legal order of a type's members. */
#ifndef TL_DAEMON_ANALYSIS_REORGANIZE_H
#define TL_DAEMON_ANALYSIS_REORGANIZE_H
#include "daemon/catalog/layout.h"

struct member_move {
    const struct member *member;
    const struct member *after; /* NULL to make it the first field */
};

struct reorganized {
    const struct layout *layout; /* the type's own when nothing is saved */
    gint64 bit_size;
    bool optimal;        /* no legal order is smaller */
    const char *remark;  /* why no order was tried, or what this one assumes; may be NULL */
    const GArray *moves; /* struct member_move: the fewest that give this order, to be made in turn;
                            or NULL */
};

/* With `with_moves` it also looks for an order of that size which is near the declared one. */
struct reorganized type_reorganize(struct catalog *catalog, struct type *type, bool with_moves);
#endif
