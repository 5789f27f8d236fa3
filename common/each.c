#include "common/each.h"

#include <string.h>

static guint drop_repeats(char *elements, guint count, size_t size, GCompareFunc compare)
{
    guint kept = 0;
    for (guint i = 0; i < count; i++)
        if (kept == 0 || compare(elements + (kept - 1) * size, elements + i * size) != 0)
            memmove(elements + kept++ * size, elements + i * size, size);
    return kept;
}

void array_sort_unique(GArray *array, GCompareFunc compare)
{
    g_array_sort(array, compare);
    g_array_set_size(
        array, drop_repeats(array->data, array->len, g_array_get_element_size(array), compare));
}

void pointers_sort_unique(GPtrArray *array, GCompareFunc compare)
{
    g_ptr_array_sort(array, compare);
    g_ptr_array_set_size(array,
                         drop_repeats((char *)array->pdata, array->len, sizeof(gpointer), compare));
}
