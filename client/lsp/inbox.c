#include "client/lsp/inbox.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "client/lsp/framing.h"
#include "common/limits.h"

enum { ESCAPE_LENGTH = 6 };

static void letter_free(gpointer data)
{
    struct letter *letter = data;
    cJSON_Delete(letter->message);
    g_clear_error(&letter->error);
    g_free(letter);
}

void inbox_init(struct inbox *inbox)
{
    *inbox = (struct inbox){G_QUEUE_INIT, .input = g_string_new(NULL)};
}

void inbox_clear(struct inbox *inbox)
{
    g_queue_clear_full(&inbox->letters, letter_free);
    g_string_free(inbox->input, true);
}

/* The UTF-16 unit of an escape of six bytes, or -1. */
static int escaped_unit(const char *at, const char *end)
{
    if (end - at < ESCAPE_LENGTH || at[0] != '\\' || at[1] != 'u')
        return -1;
    int unit = 0;
    for (int i = 2; i < ESCAPE_LENGTH; i++) {
        if (!g_ascii_isxdigit(at[i]))
            return -1;
        unit = 16 * unit + g_ascii_xdigit_value(at[i]);
    }
    return unit;
}

/* An editor's text may hold a NUL or half a surrogate pair, and a C string of UTF-8 cannot. U+FFFD
 * takes the same room in a line. */
static void replace_unreadable(char *at, const char *end)
{
    while (at < end && (at = memchr(at, '\\', end - at))) {
        int unit = escaped_unit(at, end);
        bool is_pair = unit >> 10 == 0xD800 >> 10 &&
                       escaped_unit(at + ESCAPE_LENGTH, end) >> 10 == 0xDC00 >> 10;
        if (unit == 0 || (unit >> 11 == 0xD800 >> 11 && !is_pair))
            memcpy(at + 2, (const char[]){'f', 'f', 'f', 'd'}, ESCAPE_LENGTH - 2);
        at += is_pair ? 2 * ESCAPE_LENGTH : 2;
    }
}

static void cancel(struct inbox *inbox, const cJSON *id)
{
    for (GList *link = inbox->letters.head; link; link = link->next) {
        struct letter *letter = link->data;
        letter->is_cancelled |= json_has(letter->message, "method") &&
                                cJSON_Compare(json_get(letter->message, "id"), id, true);
    }
}

/* Takes the first message of the input and returns its length, or 0 if it is not whole yet. */
static size_t take_envelope(struct inbox *inbox, char *bytes, size_t length)
{
    struct envelope envelope;
    enum framing framing = framing_read(bytes, length, &envelope);
    inbox->is_broken = framing == FRAMING_BROKEN;
    if (framing != FRAMING_FOUND)
        return 0;
    bool is_too_large = envelope.body_length > (size_t)(limit(LIMIT_REQUEST_MB) * MEGABYTE);
    if (!is_too_large && length - envelope.header_length < envelope.body_length)
        return 0;
    struct letter *letter = g_new0(struct letter, 1);
    g_queue_push_tail(&inbox->letters, letter);
    if (is_too_large) {
        limit_exceeded(LIMIT_REQUEST_MB, &letter->error);
        inbox->excess = envelope.body_length;
        return envelope.header_length;
    }
    char *body = bytes + envelope.header_length;
    replace_unreadable(body, body + envelope.body_length);
    letter->message = json_parse(body, envelope.body_length, &letter->error);
    if (g_strcmp0(json_text(letter->message, "method"), "$/cancelRequest") == 0)
        cancel(inbox, json_get(json_get(letter->message, "params"), "id"));
    return envelope.header_length + envelope.body_length;
}

void inbox_read(struct inbox *inbox)
{
    char bytes[1 << 16];
    ssize_t count = read(STDIN_FILENO, bytes, sizeof bytes);
    GString *input = g_string_append_len(inbox->input, bytes, MAX(count, 0));
    inbox->has_ended = count == 0 || (count < 0 && errno != EINTR && errno != EAGAIN);
    size_t done = 0;
    for (size_t step = 1; step; done += step) {
        step = MIN(inbox->excess, input->len - done);
        inbox->excess -= step;
        step = step ? step : take_envelope(inbox, input->str + done, input->len - done);
    }
    g_string_erase(input, 0, done);
    inbox->has_ended |= inbox->is_broken;
}

const struct letter *inbox_first(struct inbox *inbox)
{
    return g_queue_peek_head(&inbox->letters);
}

void inbox_drop(struct inbox *inbox)
{
    letter_free(g_queue_pop_head(&inbox->letters));
}

bool inbox_wait(void *owner, int socket)
{
    struct inbox *inbox = owner;
    while (!inbox_first(inbox) || !inbox_first(inbox)->is_cancelled) {
        struct pollfd sources[] = {{socket, POLLIN, 0},
                                   {inbox->has_ended ? -1 : STDIN_FILENO, POLLIN, 0}};
        poll(sources, G_N_ELEMENTS(sources), -1);
        if (sources[1].revents)
            inbox_read(inbox);
        else if (sources[0].revents)
            return true;
    }
    return false;
}
