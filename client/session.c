#include "client/session.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/pidfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include "client/daemon.h"
#include "client/terminal.h"
#include "common/error.h"
#include "common/io.h"
#include "common/path.h"

#define INDEX_NAME ".typelink"
#define RESULT_START "{\"jsonrpc\":\"2.0\",\"id\":1,\"result\":"
#define PATIENCE_MICROSECONDS (30 * G_USEC_PER_SEC)

char *index_above(const char *folder)
{
    char *candidate = g_build_filename(folder, INDEX_NAME, NULL);
    if (g_file_test(candidate, G_FILE_TEST_IS_DIR))
        return candidate;
    g_free(candidate);
    g_autofree char *parent = g_path_get_dirname(folder);
    return strcmp(parent, folder) == 0 ? NULL : index_above(parent);
}

struct session *session_new(const char *folder, bool create)
{
    g_autofree char *here = g_get_current_dir(), *nearest = NULL;
    folder = folder ? folder : g_getenv("TYPELINK_INDEX");
    if (!folder || !*folder)
        folder = nearest = index_above(here);
    struct session *session = g_new0(struct session, 1);
    session->index = path_resolve(here, folder ? folder : INDEX_NAME);
    session->create = create;
    session->socket = -1;
    return session;
}

static void disconnect(struct session *session)
{
    io_close(&session->socket);
    lines_clear(&session->input);
}

void session_free(struct session *session)
{
    disconnect(session);
    cJSON_Delete(session->error_data);
    g_free(session->index);
    g_free(session);
}

static bool read_more(struct session *session)
{
    char bytes[1 << 16];
    ssize_t count = TEMP_FAILURE_RETRY(read(session->socket, bytes, sizeof bytes));
    if (count > 0)
        lines_feed(&session->input, bytes, count);
    else
        disconnect(session);
    return count > 0;
}

/* Handles a line that is not a result. Sets `error` when it is an error response. */
static void handle_line(struct session *session, const GString *line, GError **error)
{
    g_autoptr(cJSON) message = cJSON_ParseWithLength(line->str, line->len);
    const cJSON *params = json_get(message, "params");
    const char *method = json_text(message, "method");
    cJSON *failure = json_get(message, "error");
    if (g_strcmp0(method, "progress") == 0) {
        progress_draw(json_text(params, "stage"), json_int(params, "done"),
                      json_int(params, "total"));
    } else if (method && session->notified) {
        session->notified(session, method, params);
    } else if (json_text(failure, "message")) {
        fail(error, json_int(failure, "code"), "%s", json_text(failure, "message"));
        cJSON_Delete(session->error_data);
        session->error_data = cJSON_DetachItemFromObjectCaseSensitive(failure, "data");
    } else if (!method) {
        fail(error, ERROR_DAEMON, "the daemon's answer makes no sense");
    }
}

static void handle_notifications(struct session *session)
{
    for (GString *line; (line = lines_take(&session->input)); g_string_free(line, true))
        handle_line(session, line, NULL);
}

bool session_receive(struct session *session)
{
    if (!read_more(session))
        return false;
    handle_notifications(session);
    return true;
}

static GString *await_result(struct session *session, GError **error)
{
    g_autoptr(GError) failure = NULL;
    while (!failure) {
        g_autoptr(GString) line = lines_take(&session->input);
        if (line && g_str_has_prefix(line->str, RESULT_START)) {
            g_string_truncate(line, line->len - strlen("}"));
            return g_string_erase(g_steal_pointer(&line), 0, strlen(RESULT_START));
        }
        if (line)
            handle_line(session, line, &failure);
        else if (!read_more(session))
            fail(&failure, ERROR_DAEMON,
                 "the daemon ended before it answered; run the command again");
    }
    g_propagate_error(error, g_steal_pointer(&failure));
    return NULL;
}

static GString *exchange(struct session *session, const char *method, const cJSON *params,
                         GError **error)
{
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"%s\"", method);
    if (params)
        json_append(g_string_append(line, ",\"params\":"), params);
    g_string_append(line, "}\n");
    /* If sending fails, reading tells why. */
    for (ssize_t sent = 0; line->len && sent >= 0; g_string_erase(line, 0, MAX(sent, 0)))
        sent = TEMP_FAILURE_RETRY(send(session->socket, line->str, line->len, MSG_NOSIGNAL));
    GString *result = await_result(session, error);
    progress_erase();
    handle_notifications(session);
    return result;
}

static void stop_daemon(struct session *session, bool let_finish)
{
    IO_AUTOCLOSE int process = pidfd_open(session->daemon_pid, 0);
    g_autoptr(cJSON) params = cJSON_CreateObject();
    json_put_flag(params, "wait", let_finish);
    g_autoptr(GError) refusal = NULL;
    g_autoptr(GString) result = exchange(session, "stop", params, &refusal);
    disconnect(session);
    if (!result && error_code(refusal) != ERROR_DAEMON) /* it is full, or is another version */
        pidfd_send_signal(process, SIGTERM, NULL, 0);
    if (process >= 0)
        TEMP_FAILURE_RETRY(poll(&(struct pollfd){.fd = process, .events = POLLIN}, 1, -1));
}

/* A daemon that has answered stays for as long as the connection. False when it should be tried
 * again: the daemon was leaving, or was another version and has been stopped. */
static bool greet(struct session *session, GError **error)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(GString) text = exchange(session, "version", NULL, &failure);
    g_autoptr(cJSON) result = text ? cJSON_Parse(text->str) : NULL;
    if (g_strcmp0(json_text(result, "version"), TYPELINK_VERSION) == 0)
        return true;
    if (failure && error_code(failure) == ERROR_LIMIT)
        g_propagate_error(error, g_steal_pointer(&failure));
    else if (session->socket >= 0)
        stop_daemon(session, true);
    disconnect(session);
    return false;
}

static bool find_folder(const struct session *session, GError **error)
{
    if (g_file_test(session->index, G_FILE_TEST_IS_DIR))
        return true;
    if (!session->create)
        return fail(
            error, ERROR_STORAGE,
            "there is no index at %s; make one with 'typelink add', or name one with --index",
            session->index);
    return g_mkdir_with_parents(session->index, 0777) == 0 ||
           fail_errno(error, ERROR_STORAGE, "cannot create the index %s", session->index);
}

bool session_connect(struct session *session, GError **error)
{
    if (session->socket >= 0)
        return true;
    g_autoptr(GError) failure = NULL;
    gint64 deadline = g_get_monotonic_time() + PATIENCE_MICROSECONDS;
    for (int attempt = 0; !failure && find_folder(session, &failure); attempt++) {
        session->socket = daemon_dial(session->index, &session->daemon_pid, &failure);
        if (session->socket >= 0 && greet(session, &failure))
            return true;
        if (!failure && attempt > 2 && g_get_monotonic_time() > deadline)
            fail(&failure, ERROR_DAEMON,
                 "no daemon of this version answers for %s; another user's may hold it",
                 session->index);
        if (!failure) {
            g_usleep(MIN(attempt * attempt, 50) * 10 * G_TIME_SPAN_MILLISECOND);
            daemon_start(session->index, &failure);
        }
    }
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}

GString *session_call_text(struct session *session, const char *method, const cJSON *params,
                           GError **error)
{
    return session_connect(session, error) ? exchange(session, method, params, error) : NULL;
}

cJSON *session_call(struct session *session, const char *method, const cJSON *params,
                    GError **error)
{
    g_autoptr(GString) text = session_call_text(session, method, params, error);
    cJSON *result = text ? cJSON_ParseWithLength(text->str, text->len) : NULL;
    if (text && !result)
        fail(error, ERROR_DAEMON, "the daemon's answer is not JSON");
    return result;
}

bool session_stop(struct session *session, bool let_finish, GError **error)
{
    if (!g_file_test(session->index, G_FILE_TEST_IS_DIR))
        return true;
    g_autoptr(GError) failure = NULL;
    disconnect(session);
    session->socket = daemon_dial(session->index, &session->daemon_pid, &failure);
    if (session->socket >= 0)
        stop_daemon(session, let_finish);
    if (!failure)
        return true;
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}
