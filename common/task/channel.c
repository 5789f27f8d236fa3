#include "common/task/channel.h"

#include <errno.h>
#include <sys/socket.h>

const char channel_build[] = TYPELINK_VERSION "-" TYPELINK_PROTOCOL;

MESSAGE_SHAPE(task_failure, FIELD(task_failure, code), FIELD(task_failure, message));
MESSAGE_SHAPE(task_progress, FIELD(task_progress, stage), FIELD(task_progress, done),
              FIELD(task_progress, total));

enum direction { SEND, RECEIVE };

static bool transfer(const struct channel *channel, enum direction direction, void *bytes,
                     size_t length)
{
    for (char *at = bytes, *end = at + length; at < end;) {
        if (channel->goes_on && !channel->goes_on(channel->owner))
            return false;
        ssize_t count = direction == SEND ? send(channel->fd, at, end - at, MSG_NOSIGNAL)
                                          : recv(channel->fd, at, end - at, 0);
        if (count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR))
            return false;
        at += MAX(count, 0);
    }
    return true;
}

bool frame_send(const struct channel *channel, const char *label, GVariant *body)
{
    g_autoptr(GVariant) frame = g_variant_ref_sink(g_variant_new("(sv)", label, body));
    guint64 size = g_variant_get_size(frame);
    /* In one piece, so that the other side wakes once. */
    g_autofree guint64 *bytes = g_malloc(sizeof size + size);
    *bytes = size;
    g_variant_store(frame, bytes + 1);
    return transfer(channel, SEND, bytes, sizeof size + size);
}

GVariant *frame_receive(const struct channel *channel, char **label)
{
    guint64 size;
    if (!transfer(channel, RECEIVE, &size, sizeof size) || size > G_MAXUINT32)
        return NULL;
    g_autofree char *data = g_try_malloc(size);
    if (!data || !transfer(channel, RECEIVE, data, size))
        return NULL;
    g_autoptr(GBytes) bytes = g_bytes_new_take(g_steal_pointer(&data), size);
    return frame_decode(bytes, label);
}

GVariant *frame_decode(GBytes *bytes, char **label)
{
    g_autoptr(GVariant) frame =
        g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE("(sv)"), bytes, false));
    /* GLib reads malformed parts as defaults, some of which then fail its own assertions. */
    if (!g_variant_is_normal_form(frame))
        return NULL;
    GVariant *body;
    g_variant_get(frame, "(sv)", label, &body);
    return body;
}
