/* client/show/rows.h: the members, holes and tail padding of a Type object, by offset. */
#ifndef TL_CLIENT_SHOW_ROWS_H
#define TL_CLIENT_SHOW_ROWS_H
#include "common/json.h"

enum { CACHE_LINE_BYTES = 64 };

struct row {
    const cJSON *member;         /* NULL for a hole or the tail padding */
    gint64 bit_offset, bit_size; /* negative when unknown */
    bool tail;
};

/* New: the struct row of a Type with a layout. Those at unknown offsets come last. */
GArray *rows_of(const cJSON *type);
/* The same for a member's body. A variant's gaps are left out, since they hold the tag. */
GArray *rows_within(const cJSON *member);

/* New: the member's declaration, or "hole: 3 bytes". */
char *row_text(const struct row *row);

/* The record without a name that the member holds in place, or NULL. */
const cJSON *member_body(const cJSON *member);
#endif
