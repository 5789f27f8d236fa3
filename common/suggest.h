/* common/suggest.h: the known words that a mistyped one may have meant. */
#ifndef TL_COMMON_SUGGEST_H
#define TL_COMMON_SUGGEST_H
#include <glib.h>

/* At most five distinct elements of `known`, nearest to `word` first. They stay borrowed. */
GPtrArray *suggest(const char *word, const GPtrArray *known);

/* "; did you mean A, B or C?", or an empty string when there are no suggestions. */
char *suggestion_text(const GPtrArray *suggestions);
#endif
