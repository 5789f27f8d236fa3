/* common/pattern.h: shell patterns. */
#ifndef TL_COMMON_PATTERN_H
#define TL_COMMON_PATTERN_H
#include <stdbool.h>
#include <stddef.h>

/* Whether `word` matches one of the shell patterns in a list that ends with NULL. */
bool word_matches(const char *word, const char *const *patterns);
#define PATTERNS(...) ((const char *const[]){__VA_ARGS__, NULL})
#endif
