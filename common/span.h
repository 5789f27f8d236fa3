/* common/span.h: a part of an open file, read only as far as it is needed.
 *
 * Objects and archives may be larger than memory should be, and a build may cut them short at any
 * moment, which would end a process that had mapped them. */
#ifndef TL_COMMON_SPAN_H
#define TL_COMMON_SPAN_H
#include <glib.h>
#include <stdbool.h>

/* It does not own the descriptor. */
struct span {
    int fd;
    guint64 offset, size;
};

/* Empty unless it lies within `whole`. */
struct span span_part(struct span whole, guint64 offset, guint64 size);

/* Reads at most `size` bytes from `offset` on, and returns how many. */
size_t span_read_at(struct span span, guint64 offset, void *bytes, size_t size);

/* New, and followed by a NUL. NULL, with errno set, when the file no longer has all of it. */
GBytes *span_read(struct span span);

/* XXH3 of its bytes. */
guint64 span_hash(struct span span);
#endif
