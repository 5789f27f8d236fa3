#include "client/lsp/server.h"

#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/pidfd.h>
#include <unistd.h>

#include "client/lsp/diagnostics.h"
#include "client/lsp/framing.h"
#include "client/lsp/handlers.h"
#include "client/lsp/inbox.h"
#include "client/terminal.h"
#include "common/each.h"
#include "common/error.h"
#include "common/io.h"

enum { MESSAGE_WARNING = 2, MESSAGE_INFO = 3, SEARCH_MILLISECONDS = 1000 };

enum stage { STAGE_NEW, STAGE_SERVING, STAGE_SHUT_DOWN };

struct language_server {
    struct workspace workspace;
    enum stage stage;
    struct inbox inbox;
    bool is_over;
    int editor; /* a pidfd, or -1 */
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

static void warn_if_incomplete(struct language_server *server, struct watch *watch)
{
    const cJSON *cause = cJSON_GetArrayItem(json_get(watch->conflicts, "problems"), 0);
    if (cause && !watch->is_known_incomplete) {
        g_autofree char *message =
            g_strdup_printf("typelink's index is incomplete, so answers may lack something. %s: %s",
                            json_text(cause, "path"), json_text(cause, "message"));
        cJSON *params = cJSON_CreateObject();
        json_put_int(params, "type", MESSAGE_WARNING);
        json_put_text(params, "message", message);
        notify(server, "window/showMessage", params);
    }
    watch->is_known_incomplete = cause;
}

static void follow_indexes(struct language_server *server)
{
    if (server->stage != STAGE_SERVING)
        return;
    bool changed = workspace_find_indexes(&server->workspace);
    EACH_POINTER(struct index, index, server->workspace.indexes) {
        changed |= watch_advance(&index->watch);
        warn_if_incomplete(server, &index->watch);
    }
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

static void take_letter(struct language_server *server, const struct letter *letter)
{
    g_autoptr(GError) error = letter->error ? g_error_copy(letter->error) : NULL;
    const cJSON *message = letter->message, *id = json_get(message, "id"),
                *params = json_get(message, "params");
    const char *method = json_text(message, "method");
    bool has_id = cJSON_IsNumber(id) || cJSON_IsString(id);
    if (id && !method && (json_get(message, "result") || json_get(message, "error")))
        return; /* the editor's response, from which nothing is needed */
    if (message && (!method || (id && !has_id) || g_strcmp0(json_text(message, "jsonrpc"), "2.0")))
        fail(&error, ERROR_INVALID_REQUEST, "not a JSON-RPC 2.0 request");
    cJSON *result = has_id && method && !error && !letter->is_cancelled
                        ? answer_request(server, method, params, &error)
                        : NULL;
    if (!result && letter->is_cancelled) {
        g_clear_error(&error);
        g_set_error_literal(&error, TL_ERROR, LSP_REQUEST_CANCELLED, "the request was cancelled");
    }
    if (result || error)
        respond(server, has_id ? id : NULL, result, error);
    else if (method)
        take_notification(server, method, params);
    forget_answers(server);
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
        inbox_read(&server->inbox);
    else
        server->is_over |= ready[1].revents != 0;
}

int lsp_serve(const char *named_index, const char *program)
{
    signal(SIGPIPE, SIG_IGN);
    struct language_server server = {.editor = -1};
    struct inbox *inbox = &server.inbox;
    inbox_init(inbox);
    workspace_init(&server.workspace, named_index, program);
    server.workspace.waiter = (struct session_waiter){inbox_wait, inbox};
    while (!server.is_over && (inbox_first(inbox) || !inbox->has_ended)) {
        if (!inbox_first(inbox))
            await_events(&server);
        if (!inbox_first(inbox) || !inbox_first(inbox)->is_cancelled)
            follow_indexes(&server);
        if (inbox_first(inbox)) {
            take_letter(&server, inbox_first(inbox));
            inbox_drop(inbox);
        }
    }
    bool is_broken = inbox->is_broken && !server.is_over;
    if (is_broken)
        say("the input is not the language server protocol: no valid Content-Length header");
    workspace_clear(&server.workspace);
    inbox_clear(inbox);
    io_close(&server.editor);
    return is_broken ? EXIT_TROUBLE : server.stage == STAGE_SHUT_DOWN ? EXIT_YES : EXIT_NO;
}
