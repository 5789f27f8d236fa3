/* common/recipe.h: how clang makes the index's bitcode of one source in a build. The launcher
 * sends it, and the store keeps it; toolchain/recipe.h makes and follows it. */
#ifndef TL_COMMON_RECIPE_H
#define TL_COMMON_RECIPE_H
#include <glib.h>

typedef struct recipe {
    char *source, *directory; /* both resolved */
    GStrv arguments;          /* clang, the build's flags and the source */
    GStrv dependencies;       /* the files that the last compile read; empty before the first */
    char *doubt;              /* why clang's view may not be the build compiler's, or NULL */
} recipe;

void recipe_free(struct recipe *recipe);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(recipe, recipe_free)
#endif
