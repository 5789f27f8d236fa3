#include "client/lsp/watch.h"

#include <errno.h>
#include <sys/socket.h>

#include "client/daemon.h"
#include "common/io.h"

enum { ID_SUBSCRIBE = 1, ID_DEAD_CODE, ID_DEAD_FIELDS, ID_CONFLICTS, REDIAL_MILLISECONDS = 500 };
/* During a build these questions take at most a fifth of the daemon's time. */
enum { REST_FACTOR = 4, LEAST_REST = 50 * G_TIME_SPAN_MILLISECOND };

static void hang_up(struct watch *watch)
{
    io_close(&watch->socket);
    lines_clear(&watch->input);
    watch->asked_at = 0;
}

void watch_clear(struct watch *watch)
{
    hang_up(watch);
    g_clear_pointer(&watch->conflicts, cJSON_Delete);
    g_clear_pointer(&watch->dead_code, cJSON_Delete);
    g_clear_pointer(&watch->dead_fields, cJSON_Delete);
}

static void send_request(struct watch *watch, int id, const char *method, const char *program)
{
    g_autoptr(cJSON) request = cJSON_CreateObject();
    json_put_text(request, "jsonrpc", "2.0");
    json_put_int(request, "id", id);
    json_put_text(request, "method", method);
    if (program)
        json_put_text(json_put_object(request, "params"), "program", program);
    g_autoptr(GString) line = g_string_new(NULL);
    json_append(line, request);
    g_string_append_c(line, '\n');
    if (!io_write_all(watch->socket, line->str, line->len))
        hang_up(watch);
}

/* It starts no daemon, or `typelink stop` would never last. Only a daemon can change the index. */
static void dial(struct watch *watch)
{
    int pid;
    watch->socket = daemon_dial(watch->folder, &pid, NULL);
    if (watch->socket < 0)
        return;
    watch->changes++;
    send_request(watch, ID_SUBSCRIBE, "subscribe", NULL);
}

static bool take_message(struct watch *watch, const GString *line)
{
    g_autoptr(cJSON) message = cJSON_ParseWithLength(line->str, line->len);
    watch->changes += g_strcmp0(json_text(message, "method"), "changed") == 0;
    gint64 id = json_int(message, "id");
    if (id < ID_DEAD_CODE || id > ID_CONFLICTS)
        return false;
    cJSON **kept = id == ID_CONFLICTS   ? &watch->conflicts
                   : id == ID_DEAD_CODE ? &watch->dead_code
                                        : &watch->dead_fields;
    cJSON_Delete(*kept);
    *kept = cJSON_DetachItemFromObjectCaseSensitive(message, "result");
    if (id != ID_CONFLICTS) /* which is answered last */
        return false;
    gint64 now = g_get_monotonic_time();
    watch->rests = now + LEAST_REST + REST_FACTOR * (now - watch->asked_at);
    watch->asked_at = 0;
    return true;
}

static bool receive(struct watch *watch)
{
    char bytes[1 << 16];
    ssize_t count;
    while ((count = recv(watch->socket, bytes, sizeof bytes, MSG_DONTWAIT)) > 0)
        lines_feed(&watch->input, bytes, count);
    bool closed = count == 0 || (errno != EAGAIN && errno != EINTR), answered = false;
    for (GString *line; (line = lines_take(&watch->input)); g_string_free(line, true))
        answered |= take_message(watch, line);
    if (closed)
        hang_up(watch);
    return answered;
}

static bool has_question(const struct watch *watch)
{
    return watch->socket >= 0 && !watch->asked_at && watch->changes != watch->changes_asked;
}

bool watch_advance(struct watch *watch)
{
    bool answered = watch->socket >= 0 && receive(watch);
    if (watch->socket < 0)
        dial(watch);
    if (has_question(watch) && g_get_monotonic_time() >= watch->rests) {
        watch->changes_asked = watch->changes;
        watch->asked_at = g_get_monotonic_time();
        send_request(watch, ID_DEAD_CODE, "dead-code", watch->program);
        send_request(watch, ID_DEAD_FIELDS, "dead-fields", watch->program);
        send_request(watch, ID_CONFLICTS, "conflicts", watch->program);
    }
    return answered;
}

int watch_patience(const struct watch *watch)
{
    if (watch->socket < 0)
        return REDIAL_MILLISECONDS;
    gint64 wait = (watch->rests - g_get_monotonic_time()) / G_TIME_SPAN_MILLISECOND;
    return has_question(watch) ? (int)MAX(wait + 1, 0) : -1;
}
