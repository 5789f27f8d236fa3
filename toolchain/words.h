/* toolchain/words.h: the words of a command line: in a list, in JSON and in response files. */
#ifndef TL_TOOLCHAIN_WORDS_H
#define TL_TOOLCHAIN_WORDS_H
#include <glib.h>

#include "common/json.h"

/* A list of words that owns them, and whose `pdata` ends with NULL. `words` may be NULL. */
GPtrArray *words_new(char *const *words);
void words_add(GPtrArray *list, ...) G_GNUC_NULL_TERMINATED;
void words_add_all(GPtrArray *list, char *const *words);
void words_add_printf(GPtrArray *list, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Frees the list, and returns its words. */
GStrv words_end(GPtrArray *list);

guint64 words_hash(char *const *words, guint64 seed);

/* New; NULL unless `array` is an array of strings. */
GStrv json_words(const cJSON *array);

/* Words may have any bytes and JSON may not, so these two escape them as C does. */
void json_put_escaped_words(cJSON *object, const char *key, char *const *words);
GStrv json_escaped_words(const cJSON *array);

/* New: `words` with each "@FILE", found from `folder`, replaced by that file's words. One that is
 * not a regular file stays as it is, since reading a pipe would take its words from the compiler.
 */
GStrv response_files_expand(const char *folder, const char *const *words);
#endif
