/* client/cc/cache.h: the bitcode that the launcher has made before, found by the content of its
 * source, headers and flags. It lies in the index's folder, and losing it costs only time. */
#ifndef TL_CLIENT_CC_CACHE_H
#define TL_CLIENT_CC_CACHE_H
#include "toolchain/recipe.h"

/* New: the file that following the recipe would make, or NULL. If there is one, this sets the
 * dependencies and `stamp` as recipe_compile() does. */
char *bitcode_cache_find(const char *index, struct recipe *recipe, guint64 *stamp);

/* Keeps a copy of what recipe_compile() has made, and drops the least recently used files when the
 * cache has outgrown LIMIT_CACHE_MB. */
void bitcode_cache_keep(const char *index, const struct recipe *recipe, guint64 stamp,
                        const char *bitcode);
#endif
