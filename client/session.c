#include "client/session.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/pidfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "client/daemon.h"
#include "client/terminal.h"
#include "common/endpoint.h"
#include "common/error.h"
#include "common/io.h"
#include "common/path.h"

#define RESULT_START "{\"jsonrpc\":\"2.0\",\"id\":1,\"result\":"

/* How long a daemon may take to come, to go or to say its version. Another user's stays longer. */
enum { PATIENCE_SECONDS = 30, FOREIGN_PATIENCE_SECONDS = 3 };
/* A build waits less, and hardly at all while another of its steps has lately waited in vain. */
enum { HURRIED_PATIENCE_MILLISECONDS = 4000, BRIEF_PATIENCE_MILLISECONDS = 200 };
enum { HURRIED_ANSWER_SECONDS = 60, DISCOURAGED_SECONDS = 60 };
enum { LONGEST_PAUSE_MILLISECONDS = 50, MOST_TRIES = 20 };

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
    struct session *session = g_new0(struct session, 1);
    session->named = folder && *folder;
    if (!session->named)
        folder = nearest = index_above(here);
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
    if (session->waiter.wait && !session->waiter.wait(session->waiter.owner, session->socket)) {
        session->loss = LOSS_ABANDONED;
        disconnect(session); /* which makes the daemon drop the request */
        return false;
    }
    char bytes[1 << 16];
    ssize_t count = TEMP_FAILURE_RETRY(read(session->socket, bytes, sizeof bytes));
    if (count > 0) {
        lines_feed(&session->input, bytes, count);
        return true;
    }
    /* A socket that is closed with input waiting resets its peer. */
    if (!session->loss)
        session->loss = count == 0 ? LOSS_ENDED : errno == ECONNRESET ? LOSS_UNREAD : LOSS_SILENT;
    disconnect(session);
    return false;
}

static void explain_loss(const struct session *session, GError **error)
{
    if (session->loss == LOSS_ABANDONED)
        fail(error, ERROR_CANCELLED, "the request was cancelled");
    else if (session->loss == LOSS_SILENT)
        fail(error, ERROR_DAEMON, "the daemon does not answer; end it with 'kill -9 %d'",
             session->daemon_pid);
    else
        fail(error, ERROR_DAEMON, "the daemon ended before it answered; run the command again");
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
            explain_loss(session, &failure);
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
    g_clear_pointer(&session->error_data, cJSON_Delete);
    for (ssize_t sent = 0; line->len && sent >= 0; g_string_erase(line, 0, MAX(sent, 0)))
        sent = TEMP_FAILURE_RETRY(send(session->socket, line->str, line->len, MSG_NOSIGNAL));
    session->loss = line->len ? LOSS_UNREAD : LOSS_NONE; /* a refusal may still wait to be read */
    GString *result = await_result(session, error);
    progress_erase();
    handle_notifications(session);
    return result;
}

/* With 0, reads wait for as long as it takes. */
static void set_patience(const struct session *session, int milliseconds)
{
    struct timeval timeout = {milliseconds / 1000, milliseconds % 1000 * G_TIME_SPAN_MILLISECOND};
    setsockopt(session->socket, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout);
}

static char *discouragement_path(const struct session *session)
{
    g_autofree char *socket = endpoint_path(session->index, NULL);
    return g_strconcat(socket ? socket : "/dev/null/", ".silent", NULL);
}

/* In milliseconds. */
static int patience(const struct session *session)
{
    if (!session->is_hurried)
        return PATIENCE_SECONDS * 1000;
    g_autofree char *path = discouragement_path(session);
    struct stat status;
    return stat(path, &status) == 0 && time(NULL) - status.st_mtime < DISCOURAGED_SECONDS
               ? BRIEF_PATIENCE_MILLISECONDS
               : HURRIED_PATIENCE_MILLISECONDS;
}

static void note_reach(const struct session *session, bool reached)
{
    g_autofree char *path = session->is_hurried ? discouragement_path(session) : NULL;
    if (path && reached)
        unlink(path);
    else if (path)
        g_file_set_contents_full(path, "", 0, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
}

static bool dial(struct session *session, GError **error)
{
    session->socket = daemon_dial(session->index, &session->daemon_pid, error);
    if (session->socket >= 0)
        set_patience(session, patience(session));
    return session->socket >= 0;
}

/* False when the daemon did not take the request, and must not be hurried. */
static bool stop_daemon(struct session *session, bool let_finish)
{
    IO_AUTOCLOSE int process = pidfd_open(session->daemon_pid, 0);
    g_autoptr(cJSON) params = cJSON_CreateObject();
    json_put_flag(params, "wait", let_finish);
    g_autoptr(GString) result = exchange(session, "stop", params, NULL);
    disconnect(session);
    if (session->loss == LOSS_SILENT)
        pidfd_send_signal(process, SIGKILL, NULL, 0);
    else if (!result && !let_finish) /* it is full, or is leaving already */
        pidfd_send_signal(process, SIGTERM, NULL, 0);
    else if (!result)
        return false;
    if (process >= 0)
        TEMP_FAILURE_RETRY(poll(&(struct pollfd){.fd = process, .events = POLLIN}, 1, -1));
    return true;
}

/* False without `error` when it should be tried again: the daemon was leaving, or was another
 * version and has been stopped. */
static bool greet(struct session *session, GError **error)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(GString) text = exchange(session, "version", NULL, &failure);
    g_autoptr(cJSON) result = text ? cJSON_Parse(text->str) : NULL;
    if (g_strcmp0(json_text(result, "version"), TYPELINK_VERSION) == 0) {
        set_patience(session, session->is_hurried ? HURRIED_ANSWER_SECONDS * 1000 : 0);
        return true;
    }
    if (failure && (error_code(failure) == ERROR_LIMIT || session->loss == LOSS_SILENT))
        g_propagate_error(error, g_steal_pointer(&failure));
    else if (session->socket >= 0)
        stop_daemon(session, true);
    disconnect(session);
    return false;
}

/* For a process that holds the index and does not listen: a daemon that is coming or going. */
struct wait {
    int pauses;
    gint64 milliseconds;
};

static bool wait_for_holder(const struct session *session, struct wait *wait, GError **error)
{
    if (wait->milliseconds > FOREIGN_PATIENCE_SECONDS * 1000 && endpoint_is_foreign(session->index))
        return fail(error, ERROR_DAEMON,
                    "the index %s belongs to another user, whose daemon is running; name one of "
                    "your own with --index",
                    session->index);
    if (wait->milliseconds > patience(session))
        return fail(error, ERROR_DAEMON,
                    "the daemon that holds %s is out of reach: it is finishing a long request, or "
                    "has another user, container or TYPELINK_SOCKET_DIR",
                    session->index);
    wait->pauses++;
    int pause = MIN(2 * wait->pauses, LONGEST_PAUSE_MILLISECONDS);
    g_usleep(pause * G_TIME_SPAN_MILLISECOND);
    wait->milliseconds += pause;
    return true;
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
    struct wait wait = {0};
    for (int starts = 0; !failure && find_folder(session, &failure);) {
        if (dial(session, &failure) && greet(session, &failure)) {
            note_reach(session, true);
            return true;
        }
        if (!failure && starts == MOST_TRIES)
            fail(&failure, ERROR_DAEMON,
                 "the daemon ends as soon as it starts; to see why, run 'typelinkd --index %s'",
                 session->index);
        else if (!failure && daemon_start(session->index, &failure))
            starts++;
        else if (!failure)
            wait_for_holder(session, &wait, &failure);
    }
    note_reach(session, false);
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}

GString *session_call_text(struct session *session, const char *method, const cJSON *params,
                           GError **error)
{
    /* A request that a leaving daemon never read goes to the next one. */
    for (int tries = 1; session_connect(session, error); tries++) {
        g_autoptr(GError) failure = NULL;
        GString *result = exchange(session, method, params, &failure);
        if (result)
            return result;
        if (session->socket >= 0 || session->loss != LOSS_UNREAD || tries == MOST_TRIES) {
            g_propagate_error(error, g_steal_pointer(&failure));
            break;
        }
    }
    return NULL;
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
    for (struct wait wait = {0}; !failure;) {
        if (dial(session, &failure) && stop_daemon(session, let_finish))
            return true;
        IO_AUTOCLOSE int lock = failure ? -1 : endpoint_lock(session->index, &failure);
        if (lock >= 0)
            return true;
        if (!failure)
            wait_for_holder(session, &wait, &failure);
    }
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}
