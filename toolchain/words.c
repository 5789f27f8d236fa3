#include "toolchain/words.h"

#include <libiberty/libiberty.h>
#include <string.h>
#include <xxhash.h>

#include "common/path.h"

GPtrArray *words_new(char *const *words)
{
    GPtrArray *list = g_ptr_array_new_null_terminated(1, g_free, true);
    words_add_all(list, words);
    return list;
}

void words_add(GPtrArray *list, ...)
{
    va_list words;
    va_start(words, list);
    for (const char *word; (word = va_arg(words, const char *));)
        g_ptr_array_add(list, g_strdup(word));
    va_end(words);
}

void words_add_all(GPtrArray *list, char *const *words)
{
    for (; words && *words; words++)
        g_ptr_array_add(list, g_strdup(*words));
}

void words_add_printf(GPtrArray *list, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(list, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

GStrv words_end(GPtrArray *list)
{
    return (GStrv)g_ptr_array_free(list, false);
}

guint64 words_hash(char *const *words, guint64 seed)
{
    for (; *words; words++)
        seed = XXH3_64bits_withSeed(*words, strlen(*words), seed);
    return seed;
}

GStrv json_words(const cJSON *array)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    const cJSON *word;
    cJSON_ArrayForEach(word, array) {
        if (!cJSON_IsString(word))
            return NULL;
        g_strv_builder_add(words, word->valuestring);
    }
    return cJSON_IsArray(array) ? g_strv_builder_end(words) : NULL;
}

void json_put_escaped_words(cJSON *object, const char *key, char *const *words)
{
    cJSON *array = json_put_array(object, key);
    for (; *words; words++) {
        g_autofree char *escaped = g_strescape(*words, NULL);
        cJSON_AddItemToArray(array, json_string(escaped));
    }
}

GStrv json_escaped_words(const cJSON *array)
{
    GPtrArray *words = words_new(NULL);
    const cJSON *word;
    cJSON_ArrayForEach(word, array)
        g_ptr_array_add(words, g_strcompress(word->valuestring));
    return words_end(words);
}

/* They may name each other, even in a circle. */
enum { MOST_RESPONSE_FILES = 2000 };

static GStrv read_words(const char *folder, const char *name)
{
    g_autofree char *path = path_resolve(folder, name), *text = NULL;
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) || !g_file_get_contents(path, &text, NULL, NULL))
        return NULL;
    const char *start = g_strchug(text + byte_order_mark_length(text));
    return *start ? buildargv(start) : g_new0(char *, 1); /* as gcc and ld do */
}

static void expand(const char *folder, const char *const *words, GStrvBuilder *out, int *files_left)
{
    for (; *words; words++) {
        g_auto(GStrv) inner =
            **words == '@' && (*files_left)-- > 0 ? read_words(folder, *words + 1) : NULL;
        if (inner)
            expand(folder, (const char *const *)inner, out, files_left);
        else
            g_strv_builder_add(out, *words);
    }
}

GStrv response_files_expand(const char *folder, const char *const *words)
{
    g_autoptr(GStrvBuilder) out = g_strv_builder_new();
    expand(folder, words, out, &(int){MOST_RESPONSE_FILES});
    return g_strv_builder_end(out);
}
