#include "toolchain/words.h"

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
