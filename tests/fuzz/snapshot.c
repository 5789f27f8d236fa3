/* Snapshots, on through comparing them. A form feed parts the old one from the new. */
#include "model/snapshot/diff.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const char *data, size_t size)
{
    const char *cut = memchr(data, '\f', size);
    g_autoptr(GError) error = NULL;
    g_autoptr(snapshot) before = snapshot_parse(data, cut ? (size_t)(cut - data) : size, &error);
    g_assert(!before != !error);
    if (!before)
        return 0;
    g_autoptr(diff) none = diff_new(before, before);
    g_assert(!none->added->len && !none->removed->len && !none->changed->len);
    cJSON_Delete(snapshot_json(before));
    g_autoptr(snapshot) after = cut ? snapshot_parse(cut + 1, data + size - cut - 1, NULL) : NULL;
    if (after)
        cJSON_Delete(diff_json(before, after, (struct diff_options){0}, NULL));
    return 0;
}
