#include "common/span.h"

#include <errno.h>
#include <unistd.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

struct span span_part(struct span whole, guint64 offset, guint64 size)
{
    bool inside = offset <= whole.size && size <= whole.size - offset;
    return inside ? (struct span){whole.fd, whole.offset + offset, size}
                  : (struct span){whole.fd, whole.offset, 0};
}

size_t span_read_at(struct span span, guint64 offset, void *bytes, size_t size)
{
    size_t wanted = offset < span.size ? MIN(size, span.size - offset) : 0, done = 0;
    for (ssize_t count = 1; count > 0 && done < wanted; done += MAX(count, 0))
        count = TEMP_FAILURE_RETRY(
            pread(span.fd, (char *)bytes + done, wanted - done, span.offset + offset + done));
    return done;
}

GBytes *span_read(struct span span)
{
    errno = EIO;
    g_autofree char *bytes = g_try_malloc(span.size + 1);
    if (!bytes || span_read_at(span, 0, bytes, span.size) < span.size)
        return NULL;
    bytes[span.size] = '\0';
    return g_bytes_new_take(g_steal_pointer(&bytes), span.size);
}

guint64 span_hash(struct span span)
{
    XXH3_state_t state = {0};
    XXH3_64bits_reset(&state);
    char bytes[1 << 16];
    for (size_t at = 0, count; (count = span_read_at(span, at, bytes, sizeof bytes)); at += count)
        XXH3_64bits_update(&state, bytes, count);
    return XXH3_64bits_digest(&state);
}
