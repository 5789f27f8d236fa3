/* The text by which a user names a type. */
#include "daemon/catalog/selector.h"
#include "model/name.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const char *data, size_t size)
{
    g_autofree char *text = g_strndup(data, size);
    g_autoptr(selector) parsed = selector_parse(text);
    g_assert(parsed->name || parsed->file);
    g_assert(parsed->first_id <= parsed->last_id);
    g_assert(!parsed->file || strstr(text, parsed->file));
    g_assert(!parsed->name || strstr(text, parsed->name));
    if (parsed->name)
        g_free(name_last_part(parsed->name));
    return 0;
}
