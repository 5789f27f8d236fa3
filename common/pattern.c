#include "common/pattern.h"

#include <fnmatch.h>

bool word_matches(const char *word, const char *const *patterns)
{
    for (; *patterns; patterns++)
        if (fnmatch(*patterns, word, 0) == 0)
            return true;
    return false;
}
