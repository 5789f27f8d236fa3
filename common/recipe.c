#include "common/recipe.h"

void recipe_free(struct recipe *recipe)
{
    g_free(recipe->source);
    g_free(recipe->directory);
    g_strfreev(recipe->arguments);
    g_strfreev(recipe->dependencies);
    g_free(recipe->doubt);
    g_free(recipe);
}
