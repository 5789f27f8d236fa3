/* The language server's headers. A verdict never changes as more bytes arrive. */
#include "client/lsp/framing.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const char *data, size_t size)
{
    struct envelope whole, early;
    enum framing verdict = framing_read(data, size, &whole);
    enum framing early_verdict = framing_read(data, size / 2, &early);
    g_assert(early_verdict == FRAMING_INCOMPLETE || early_verdict == verdict);
    g_assert(verdict != FRAMING_FOUND || whole.header_length <= size);
    g_assert(early_verdict != FRAMING_FOUND || memcmp(&early, &whole, sizeof whole) == 0);

    g_autoptr(GString) wrapped = g_string_new_len(data, size);
    framing_wrap(wrapped);
    g_assert(framing_read(wrapped->str, wrapped->len, &whole) == FRAMING_FOUND);
    g_assert(whole.body_length == size && whole.header_length + size == wrapped->len);
    return 0;
}
