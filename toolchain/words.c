#include "toolchain/words.h"

#include "common/path.h"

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

void json_put_words(cJSON *object, const char *key, char **words)
{
    cJSON *array = json_put_array(object, key);
    for (; *words; words++)
        cJSON_AddItemToArray(array, json_string(*words));
}

/* They may name each other, even in a circle. */
enum { MOST_RESPONSE_FILES = 2000 };

static GStrv read_words(const char *folder, const char *name)
{
    g_autofree char *path = path_resolve(folder, name), *text = NULL;
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) || !g_file_get_contents(path, &text, NULL, NULL))
        return NULL;
    char *start = g_strstrip(g_strdelimit(text + byte_order_mark_length(text), "\r", ' '));
    GStrv words = NULL;
    if (!*start)
        return g_new0(char *, 1);
    return g_shell_parse_argv(start, NULL, &words, NULL) ? words : NULL;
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
