/* common/each.h: typed loops over GLib's arrays. The array must not grow inside the loop. */
#ifndef TL_COMMON_EACH_H
#define TL_COMMON_EACH_H
#include <glib.h>

/* `item` points at each of `count` consecutive values of `type`. */
#define EACH_RECORD(type, item, first, count)                \
    for (type *item = (type *)(first), *item##_start = item; \
         item && (size_t)(item - item##_start) < (count); item++)

/* Evaluates `value` once, for the loop that follows. */
#define WITH_ONCE(type, name, value) \
    for (const type *name = (value), *name##_once = name; name##_once; name##_once = NULL)

/* `item` points at each element of a GArray of `type`. */
#define EACH(type, item, array)            \
    WITH_ONCE(GArray, item##_array, array) \
        EACH_RECORD(type, item, item##_array->data, item##_array->len)

/* `item` is each element of a GPtrArray of non-NULL pointers to `type`. */
#define EACH_POINTER(type, item, array)                                                      \
    WITH_ONCE(GPtrArray, item##_array, array)                                                \
        for (type **item##_start = (type **)item##_array->pdata, **item##_at = item##_start, \
                  *item = NULL;                                                              \
             item##_at && (guint)(item##_at - item##_start) < item##_array->len &&           \
             (item = *item##_at);                                                            \
             item##_at++)

#define ARRAY_OF(type) g_array_new(false, true, sizeof(type))

/* Sort, and keep the first of each run of equal elements. The array must not own its elements. */
void array_sort_unique(GArray *array, GCompareFunc compare);
void pointers_sort_unique(GPtrArray *array, GCompareFunc compare);

/* -1, 0 or 1, for comparison functions. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
#endif
