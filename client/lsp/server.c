#include "client/lsp/server.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/pidfd.h>
#include <unistd.h>

#include "client/lsp/diagnostics.h"
#include "client/lsp/framing.h"
#include "client/lsp/handlers.h"
#include "client/terminal.h"
#include "common/each.h"
#include "common/error.h"
#include "common/io.h"
#include "common/limits.h"

enum { MESSAGE_INFO = 3, SEARCH_MILLISECONDS = 1000 };

enum stage { STAGE_NEW, STAGE_SERVING, STAGE_SHUT_DOWN };

struct language_server {
    struct workspace workspace;
    enum stage stage;
    bool is_over, is_broken;
    int editor; /* a pidfd, or -1 */
    GString *input;
    size_t excess; /* what is still to come of a message that is too large */
    int requests_sent;
};

/* Takes `message`. */
static void send_message(struct language_server *server, cJSON *message)
{
    json_put_text(message, "jsonrpc", "2.0");
    g_autoptr(GString) text = g_string_new(NULL);
    json_append(text, message);
    cJSON_Delete(message);
    framing_wrap(text);
    server->is_over |= !io_write_all(STDOUT_FILENO, text->str, text->len);
}

/* Takes `result`, which is NULL when there is an `error`. `id` may be NULL. */
static void respond(struct language_server *server, const cJSON *id, cJSON *result,
                    const GError *error)
{
    cJSON *message = cJSON_CreateObject();
    json_put(message, "id", id ? cJSON_Duplicate(id, false) : cJSON_CreateNull());
    json_put(message, result ? "result" : "error", result ? result : error_json(error, NULL));
    send_message(server, message);
}

/* Takes `params`. */
static void notify(struct language_server *server, const char *method, cJSON *params)
{
    cJSON *message = cJSON_CreateObject();
    json_put_text(message, "method", method);
    json_put(message, "params", params);
    send_message(server, message);
}

static void forget_answers(struct language_server *server)
{
    EACH_POINTER(struct index, index, server->workspace.indexes)
        index_forget(index);
}

static void publish(struct language_server *server, const char *only)
{
    g_autoptr(cJSON) news = diagnostics_update(&server->workspace, only);
    while (news->child)
        notify(server, "textDocument/publishDiagnostics", cJSON_DetachItemFromArray(news, 0));
    forget_answers(server);
}

static void refresh_hints(struct language_server *server)
{
    if (!cJSON_IsTrue(
            workspace_capability(&server->workspace, "workspace.inlayHint.refreshSupport")))
        return;
    cJSON *message = cJSON_CreateObject();
    json_put_int(message, "id", ++server->requests_sent);
    json_put_text(message, "method", "workspace/inlayHint/refresh");
    send_message(server, message);
}

static void follow_indexes(struct language_server *server)
{
    if (server->stage != STAGE_SERVING)
        return;
    bool changed = workspace_find_indexes(&server->workspace);
    EACH_POINTER(struct index, index, server->workspace.indexes)
        changed |= watch_advance(&index->watch);
    if (changed) {
        publish(server, NULL);
        refresh_hints(server);
    }
}

static void tell_if_no_index(struct language_server *server)
{
    if (server->workspace.indexes->len)
        return;
    cJSON *params = cJSON_CreateObject();
    json_put_int(params, "type", MESSAGE_INFO);
    json_put_text(params, "message",
                  "typelink has no index here yet; it will answer once 'typelink add' or "
                  "'typelink cc' has made one");
    notify(server, "window/logMessage", params);
}

static cJSON *initialize(struct language_server *server, const cJSON *params, GError **error)
{
    if (server->stage != STAGE_NEW) {
        fail(error, ERROR_INVALID_REQUEST, "the server is initialized already");
        return NULL;
    }
    if (!cJSON_IsObject(params)) {
        fail(error, ERROR_INVALID_PARAMS, "initialize needs an object of parameters");
        return NULL;
    }
    workspace_configure(&server->workspace, params);
    server->editor = pidfd_open(CLAMP(json_int(params, "processId"), 0, G_MAXINT), 0);
    server->stage = STAGE_SERVING;
    return server_description();
}

static cJSON *answer_request(struct language_server *server, const char *method,
                             const cJSON *params, GError **error)
{
    if (strcmp(method, "initialize") == 0)
        return initialize(server, params, error);
    if (server->stage == STAGE_NEW) {
        g_set_error_literal(error, TL_ERROR, LSP_NOT_INITIALIZED, "send 'initialize' first");
    } else if (server->stage == STAGE_SHUT_DOWN) {
        fail(error, ERROR_INVALID_REQUEST, "the server has been shut down");
    } else if (strcmp(method, "shutdown") == 0) {
        server->stage = STAGE_SHUT_DOWN;
        return cJSON_CreateNull();
    } else {
        return handle_request(&server->workspace, method, params, error);
    }
    return NULL;
}

static void take_notification(struct language_server *server, const char *method,
                              const cJSON *params)
{
    server->is_over |= strcmp(method, "exit") == 0;
    if (server->stage != STAGE_SERVING)
        return;
    if (strcmp(method, "initialized") == 0)
        tell_if_no_index(server);
    g_autofree char *path = handle_notification(&server->workspace, method, params);
    if (path)
        publish(server, path);
}

static void take_message(struct language_server *server, const char *body, size_t length)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(cJSON) message = json_parse(body, length, &error);
    const char *method = json_text(message, "method");
    const cJSON *id = json_get(message, "id"), *params = json_get(message, "params");
    bool has_id = cJSON_IsNumber(id) || cJSON_IsString(id);
    if (id && !method && (json_get(message, "result") || json_get(message, "error")))
        return; /* the editor's response, from which nothing is needed */
    if (message && (!method || (id && !has_id) || g_strcmp0(json_text(message, "jsonrpc"), "2.0")))
        fail(&error, ERROR_INVALID_REQUEST, "not a JSON-RPC 2.0 request");
    follow_indexes(server);
    cJSON *result =
        has_id && method && !error ? answer_request(server, method, params, &error) : NULL;
    if (result || error)
        respond(server, has_id ? id : NULL, result, error);
    else if (method)
        take_notification(server, method, params);
    forget_answers(server);
}

/* Handles the first message of the input and returns its length, or 0 if it is not whole yet. */
static size_t take_envelope(struct language_server *server, const char *bytes, size_t length)
{
    struct envelope envelope;
    enum framing framing = framing_read(bytes, length, &envelope);
    if (framing == FRAMING_BROKEN) {
        say("the input is not the language server protocol: no valid Content-Length header");
        server->is_over = server->is_broken = true;
    }
    if (framing != FRAMING_FOUND)
        return 0;
    if (envelope.body_length > (size_t)(limit(LIMIT_REQUEST_MB) * MEGABYTE)) {
        g_autoptr(GError) error = NULL;
        limit_exceeded(LIMIT_REQUEST_MB, &error);
        respond(server, NULL, NULL, error);
        server->excess = envelope.body_length;
        return envelope.header_length;
    }
    if (length - envelope.header_length < envelope.body_length)
        return 0;
    take_message(server, bytes + envelope.header_length, envelope.body_length);
    return envelope.header_length + envelope.body_length;
}

static void read_input(struct language_server *server)
{
    char bytes[1 << 16];
    ssize_t count = read(STDIN_FILENO, bytes, sizeof bytes);
    server->is_over |= count == 0 || (count < 0 && errno != EINTR && errno != EAGAIN);
    GString *input = g_string_append_len(server->input, bytes, MAX(count, 0));
    size_t done = 0;
    for (size_t step = 1; step && !server->is_over; done += step) {
        step = MIN(server->excess, input->len - done);
        server->excess -= step;
        step = step ? step : take_envelope(server, input->str + done, input->len - done);
    }
    g_string_erase(input, 0, done);
}

static void await_events(struct language_server *server)
{
    g_autoptr(GArray) sources = ARRAY_OF(struct pollfd);
    g_array_append_vals(
        sources, (struct pollfd[]){{STDIN_FILENO, POLLIN, 0}, {server->editor, POLLIN, 0}}, 2);
    guint patience = SEARCH_MILLISECONDS;
    EACH_POINTER(const struct index, index, server->workspace.indexes) {
        if (server->stage != STAGE_SERVING)
            break;
        g_array_append_vals(sources, &(struct pollfd){index->watch.socket, POLLIN, 0}, 1);
        patience = MIN(patience, (guint)watch_patience(&index->watch));
    }
    struct pollfd *ready = (struct pollfd *)sources->data;
    poll(ready, sources->len, patience);
    if (ready[0].revents)
        read_input(server);
    else
        server->is_over |= ready[1].revents != 0;
}

int lsp_serve(const char *named_index, const char *program)
{
    signal(SIGPIPE, SIG_IGN);
    struct language_server server = {.editor = -1, .input = g_string_new(NULL)};
    workspace_init(&server.workspace, named_index, program);
    for (await_events(&server); !server.is_over; await_events(&server))
        follow_indexes(&server);
    workspace_clear(&server.workspace);
    g_string_free(server.input, true);
    io_close(&server.editor);
    return server.is_broken ? EXIT_TROUBLE : server.stage == STAGE_SHUT_DOWN ? EXIT_YES : EXIT_NO;
}
