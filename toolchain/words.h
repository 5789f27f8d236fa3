/* toolchain/words.h: a command line as a JSON array, and back. */
#ifndef TL_TOOLCHAIN_WORDS_H
#define TL_TOOLCHAIN_WORDS_H
#include "common/json.h"

/* New; NULL unless `array` is an array of strings. */
GStrv json_words(const cJSON *array);

void json_put_words(cJSON *object, const char *key, char **words);
#endif
