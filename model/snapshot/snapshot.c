#include "model/snapshot/snapshot.h"

struct snapshot *snapshot_new(void)
{
    struct snapshot *snapshot = g_new(struct snapshot, 1);
    *snapshot = (struct snapshot){g_ptr_array_new_with_free_func((GDestroyNotify)outline_free),
                                  g_string_chunk_new(1 << 16)};
    return snapshot;
}

void snapshot_free(struct snapshot *snapshot)
{
    g_ptr_array_unref(snapshot->types);
    g_string_chunk_free(snapshot->strings);
    g_free(snapshot);
}

static int compare_outlines(gconstpointer left, gconstpointer right)
{
    const struct outline *a = *(struct outline *const *)left, *b = *(struct outline *const *)right;
    int order = outline_compare(a, b);
    return order ? order : g_strcmp0(a->id, b->id);
}

void snapshot_normalize(struct snapshot *snapshot)
{
    g_ptr_array_sort(snapshot->types, compare_outlines);
    gsize count;
    g_autofree gpointer *sorted = g_ptr_array_steal(snapshot->types, &count);
    const struct outline *last = NULL;
    for (gsize i = 0; i < count; i++) {
        if (last && outline_compare(last, sorted[i]) == 0) {
            outline_free(sorted[i]);
        } else {
            g_ptr_array_add(snapshot->types, sorted[i]);
            last = sorted[i];
        }
    }
}
