#include "daemon/server/connection.h"

#include <poll.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/socket.h>

#include "common/endpoint.h"
#include "common/error.h"
#include "common/limits.h"
#include "common/lines.h"
#include "daemon/server/backlog.h"

/* A client with this much unread gets no further answer until it reads. */
enum { MOST_UNSENT_BYTES = 1 << 16 };
enum { READ_BYTES = 1 << 16 };

struct connection {
    struct server *server;
    uv_pipe_t pipe;
    uv_async_t wake;
    int fd, open_handles;
    struct lines input;
    bool at_end;     /* of the input */
    bool discarding; /* the rest of a line that was too long */
    bool change_unannounced, closing;
    guint64 last_sent, last_took; /* when the client did, in the loop's milliseconds */
    size_t queued_then;           /* what it had yet to take */
    atomic_bool changed_index;

    GString *request; /* NULL while none is being answered */
    uv_thread_t thread;
    struct peer peer; /* the thread's while there is a request */

    uv_mutex_t lock; /* for the rest */
    uv_cond_t drained;
    GPtrArray *outbox;
    gint64 unsent_bytes;
    bool answered;
    bool broken; /* answers go nowhere, but the notifications that it sent still count */
};

struct write {
    uv_write_t request;
    GString *text;
};

static void free_text(gpointer text)
{
    g_string_free(text, true);
}

static void note_sent(struct connection *connection, gint64 bytes, bool failed)
{
    uv_mutex_lock(&connection->lock);
    connection->unsent_bytes -= bytes;
    connection->broken |= failed;
    uv_cond_broadcast(&connection->drained);
    uv_mutex_unlock(&connection->lock);
}

static void finish_write(struct connection *connection, struct write *write, int status)
{
    note_sent(connection, write->text->len, status != 0);
    free_text(write->text);
    g_free(write);
}

static void on_written(uv_write_t *request, int status)
{
    struct connection *connection = request->data;
    finish_write(connection, (struct write *)request, status);
    connection->last_took = uv_now(&connection->server->loop);
    connection_advance(connection);
}

static void flush(struct connection *connection)
{
    uv_mutex_lock(&connection->lock);
    gsize count;
    g_autofree GString **texts = (GString **)g_ptr_array_steal(connection->outbox, &count);
    uv_mutex_unlock(&connection->lock);
    for (gsize i = 0; i < count; i++) {
        struct write *write = g_new(struct write, 1);
        *write = (struct write){{.data = connection}, texts[i]};
        uv_buf_t buffer = {texts[i]->str, texts[i]->len};
        int status =
            uv_write(&write->request, (uv_stream_t *)&connection->pipe, &buffer, 1, on_written);
        if (status != 0)
            finish_write(connection, write, status);
    }
}

/* Any thread. */
static void send_text(void *owner, GString *text, bool optional)
{
    struct connection *connection = owner;
    uv_mutex_lock(&connection->lock);
    while (!optional && !connection->broken && connection->unsent_bytes > MOST_UNSENT_BYTES)
        uv_cond_wait(&connection->drained, &connection->lock);
    if (connection->broken || connection->unsent_bytes > MOST_UNSENT_BYTES) {
        free_text(text);
    } else {
        connection->unsent_bytes += text->len;
        g_ptr_array_add(connection->outbox, text);
    }
    uv_mutex_unlock(&connection->lock);
    uv_async_send(&connection->wake);
}

/* Any thread. A client that has only shut down its sending side still waits for the answer. */
static bool has_left(void *owner)
{
    const struct connection *connection = owner;
    return poll(&(struct pollfd){.fd = connection->fd}, 1, 0) > 0;
}

static bool is_stopping(void *owner)
{
    const struct connection *connection = owner;
    return connection->server->stop == STOP_NOW;
}

static void note_change(void *owner)
{
    struct connection *connection = owner;
    connection->changed_index = true;
    uv_async_send(&connection->wake);
}

static void answer_request(void *data)
{
    struct connection *connection = data;
    rpc_answer(&connection->peer, connection->request);
    uv_mutex_lock(&connection->lock);
    connection->answered = true;
    uv_mutex_unlock(&connection->lock);
    uv_async_send(&connection->wake);
}

static void on_wake(uv_async_t *wake)
{
    struct connection *connection = wake->data;
    uv_mutex_lock(&connection->lock);
    bool answered = connection->answered;
    connection->answered = false;
    uv_mutex_unlock(&connection->lock);
    flush(connection);
    if (answered) {
        uv_thread_join(&connection->thread);
        g_clear_pointer(&connection->request, free_text);
    }
    if (atomic_exchange(&connection->changed_index, false))
        server_announce_change(connection->server);
    if (answered)
        server_stop(connection->server, connection->peer.stop);
    connection_advance(connection);
}

static void on_closed(uv_handle_t *handle)
{
    struct connection *connection = handle->data;
    if (--connection->open_handles)
        return;
    server_forget(connection->server, connection);
    lines_clear(&connection->input);
    g_ptr_array_unref(connection->outbox);
    uv_cond_destroy(&connection->drained);
    uv_mutex_destroy(&connection->lock);
    g_free(connection);
}

static void close_connection(struct connection *connection)
{
    connection->closing = true;
    uv_close((uv_handle_t *)&connection->pipe, on_closed);
    uv_close((uv_handle_t *)&connection->wake, on_closed);
}

static void refuse(struct connection *connection, enum limit exceeded)
{
    g_autoptr(GError) error = NULL;
    limit_exceeded(exceeded, &error);
    send_text(connection, rpc_error_line(error), true);
}

static void discard_line(struct connection *connection)
{
    lines_clear(&connection->input);
    connection->discarding = true;
}

static void on_allocate(G_GNUC_UNUSED uv_handle_t *handle, G_GNUC_UNUSED size_t wanted,
                        uv_buf_t *buffer)
{
    static char bytes[READ_BYTES]; /* each read is used up before the next */
    *buffer = uv_buf_init(bytes, sizeof bytes);
}

static void on_read(uv_stream_t *stream, ssize_t count, const uv_buf_t *buffer)
{
    struct connection *connection = stream->data;
    const char *newline = count > 0 ? memchr(buffer->base, '\n', count) : NULL;
    size_t rest_of_line = newline ? (size_t)(newline - buffer->base) : (size_t)MAX(count, 0);
    /* Reading stops at each whole line, so what is pending is the start of this one. */
    if (lines_pending(&connection->input) + rest_of_line >
        (size_t)(limit(LIMIT_REQUEST_MB) * MEGABYTE)) {
        refuse(connection, LIMIT_REQUEST_MB);
        discard_line(connection);
    }
    if (count < 0) {
        connection->at_end = true;
        lines_feed(&connection->input, "\n", lines_pending(&connection->input) > 0);
    } else if (!connection->discarding || newline) {
        size_t skipped = connection->discarding ? rest_of_line + 1 : 0;
        lines_feed(&connection->input, buffer->base + skipped, count - skipped);
        connection->discarding = false;
    }
    connection->last_sent = uv_now(&connection->server->loop);
    connection_advance(connection);
    if (connection_unfinished_line(connection).bytes)
        backlog_trim_input(connection->server);
}

static bool start_request(struct connection *connection)
{
    connection->request = connection->server->stop ? NULL : lines_take(&connection->input);
    if (connection->request &&
        uv_thread_create(&connection->thread, answer_request, connection) != 0) {
        g_clear_pointer(&connection->request, free_text);
        connection->at_end = true;
    }
    return connection->request != NULL;
}

void connection_advance(struct connection *connection)
{
    if (connection->closing || connection->request)
        return;
    uv_mutex_lock(&connection->lock);
    gint64 unsent = connection->broken ? 0 : connection->unsent_bytes;
    uv_mutex_unlock(&connection->lock);
    bool behind = unsent > MOST_UNSENT_BYTES;
    if (connection->change_unannounced && connection->peer.subscribed && !behind) {
        send_text(connection, rpc_changed_line(), true);
        unsent++;
    }
    connection->change_unannounced &= behind;

    bool leaving = connection->at_end || connection->server->stop;
    if (behind || start_request(connection) || (leaving && unsent))
        uv_read_stop((uv_stream_t *)&connection->pipe);
    else if (leaving)
        close_connection(connection);
    else
        uv_read_start((uv_stream_t *)&connection->pipe, on_allocate, on_read);
}

/* It waits for the end of a request, since a batch's answer is one line sent in pieces. */
void connection_announce_change(struct connection *connection)
{
    connection->change_unannounced = true;
    connection_advance(connection);
}

/* What one read brings is not worth counting, and may hold whole lines. */
struct backlog connection_unfinished_line(struct connection *connection)
{
    size_t pending = lines_pending(&connection->input);
    bool counts = pending > READ_BYTES && !connection->request && !connection->closing;
    return (struct backlog){counts ? pending : 0,
                            uv_now(&connection->server->loop) - connection->last_sent};
}

void connection_refuse_line(struct connection *connection)
{
    g_autoptr(GError) error = NULL;
    fail(&error, ERROR_LIMIT,
         "too many clients are sending large requests at once; send it again, or run 'typelink "
         "stop' and raise TYPELINK_MAX_REQUEST_MB");
    send_text(connection, rpc_error_line(error), true);
    discard_line(connection);
}

struct backlog connection_unread_output(struct connection *connection)
{
    guint64 now = uv_now(&connection->server->loop);
    size_t queued = uv_stream_get_write_queue_size((uv_stream_t *)&connection->pipe);
    if (queued != connection->queued_then)
        connection->last_took = now;
    connection->queued_then = queued;
    uv_mutex_lock(&connection->lock);
    gint64 held = connection->unsent_bytes + (connection->request ? connection->request->len : 0);
    bool counts = queued && !connection->broken && !connection->closing;
    uv_mutex_unlock(&connection->lock);
    return (struct backlog){counts ? held : 0, now - connection->last_took};
}

void connection_hang_up(struct connection *connection)
{
    shutdown(connection->fd, SHUT_RDWR);
    note_sent(connection, 0, true);
    connection_advance(connection);
}

void connection_accept(struct server *server)
{
    struct connection *connection = g_new0(struct connection, 1);
    connection->server = server;
    connection->peer = (struct peer){&server->services, connection,  send_text,       has_left,
                                     is_stopping,       note_change, .stop = STOP_NOT};
    connection->outbox = g_ptr_array_new_with_free_func(free_text);
    uv_mutex_init(&connection->lock);
    uv_cond_init(&connection->drained);
    uv_pipe_init(&server->loop, &connection->pipe, false);
    uv_async_init(&server->loop, &connection->wake, on_wake);
    connection->pipe.data = connection->wake.data = connection;
    connection->open_handles = 2;
    g_ptr_array_add(server->connections, connection);

    if (uv_accept((uv_stream_t *)&server->listener, (uv_stream_t *)&connection->pipe) != 0 ||
        uv_fileno((uv_handle_t *)&connection->pipe, &connection->fd) != 0 ||
        !endpoint_peer_is_owner(connection->fd, NULL)) {
        close_connection(connection);
        return;
    }
    if (server->connections->len > limit(LIMIT_CONNECTIONS)) {
        refuse(connection, LIMIT_CONNECTIONS);
        connection->at_end = true;
    }
    connection_advance(connection);
}
