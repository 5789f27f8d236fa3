#include "daemon/worker/frame.h"

#include "common/io.h"

bool frame_send(int fd, const char *label, GVariant *body)
{
    g_autoptr(GVariant) frame = g_variant_ref_sink(g_variant_new("(sv)", label, body));
    guint64 size = g_variant_get_size(frame);
    return io_write_all(fd, &size, sizeof size) &&
           io_write_all(fd, g_variant_get_data(frame), size);
}

GVariant *frame_receive(int fd, char **label)
{
    guint64 size;
    if (!io_read_all(fd, &size, sizeof size) || size > G_MAXUINT32)
        return NULL;
    g_autofree char *data = g_try_malloc(size);
    if (!data || !io_read_all(fd, data, size))
        return NULL;
    g_autoptr(GBytes) bytes = g_bytes_new_take(g_steal_pointer(&data), size);
    g_autoptr(GVariant) frame =
        g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE("(sv)"), bytes, false));
    GVariant *body;
    g_variant_get(frame, "(sv)", label, &body);
    return body;
}
