/* Line framing, JSON and the JSON-RPC envelope. However the bytes are cut, the lines are the same,
 * and each is answered with nothing or one line of JSON. */
#include "daemon/server/rpc.h"
#include "common/lines.h"
#include "tests/fuzz/fuzz.h"

static void collect(void *answer, GString *text, G_GNUC_UNUSED bool optional)
{
    g_string_append_len(answer, text->str, text->len);
    g_string_free(text, true);
}

static bool always(G_GNUC_UNUSED void *owner)
{
    return true;
}

static void check_answer(const GString *line)
{
    g_autoptr(GString) answer = g_string_new(NULL);
    /* A daemon that is stopping runs no method, so no input can name a file to write. */
    struct peer peer = {
        .owner = answer, .send = collect, .has_left = always, .is_stopping = always};
    rpc_answer(&peer, line);
    if (!answer->len)
        return;
    g_assert(strchr(answer->str, '\n') == answer->str + answer->len - 1);
    g_autoptr(cJSON) json = json_parse(answer->str, answer->len, NULL);
    const cJSON *first = cJSON_IsArray(json) ? json->child : json;
    g_assert(json_get(first, "id") && !json_get(first, "result") != !json_get(first, "error"));
}

int LLVMFuzzerTestOneInput(const char *data, size_t size)
{
    struct lines lines = {0};
    size_t taken = 0;
    for (size_t at = 0, step; at < size; at += step) {
        step = MIN(size - at, 1U + (guchar)data[at] % 32);
        lines_feed(&lines, data + at, step);
        for (GString *line; (line = lines_take(&lines)); g_string_free(line, true)) {
            g_assert(memcmp(line->str, data + taken, line->len) == 0);
            g_assert(memchr(data + taken, '\n', size - taken) == data + taken + line->len);
            taken += line->len + 1;
            check_answer(line);
        }
    }
    g_assert(lines_pending(&lines) == size - taken);
    lines_clear(&lines);
    return 0;
}
