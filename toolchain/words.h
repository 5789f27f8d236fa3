/* toolchain/words.h: a command line as a JSON array, and back. */
#ifndef TL_TOOLCHAIN_WORDS_H
#define TL_TOOLCHAIN_WORDS_H
#include <glib.h>

#include "common/json.h"

/* New; NULL unless `array` is an array of strings. */
GStrv json_words(const cJSON *array);

void json_put_words(cJSON *object, const char *key, char **words);

/* Response files, "@FILE" on a compiler's or linker's command line. */

/* New: `words` with each response file, found from `folder`, replaced by its words. One that is
 * not a regular file stays as it is, since reading a pipe would take its words from the compiler.
 */
GStrv response_files_expand(const char *folder, const char *const *words);
#endif
