/* toolchain/recipe.h: how clang makes the index's bitcode of one source in a build: before
 * optimisation, with debug info, and with every type kept. */
#ifndef TL_TOOLCHAIN_RECIPE_H
#define TL_TOOLCHAIN_RECIPE_H
#include "common/recipe.h"
#include "toolchain/arguments.h"
#include "toolchain/tool.h"

/* Asks the command's compiler about itself, unless `index` remembers the answer. */
struct recipe *recipe_new(const struct compiler_command *command,
                          const struct compiler_source *source, const char *directory,
                          const char *index);

/* New: the path of a file that the recipe names, such as a dependency. */
char *recipe_file(const struct recipe *recipe, const char *name);

/* A hash of the arguments and of the dependencies' sizes and times. It is 0, and proves nothing,
 * when one is missing or may have changed after `since`, a value of g_get_real_time(). */
guint64 recipe_stamp(const struct recipe *recipe, gint64 since);

/* Runs clang, sets the dependencies and `stamp`, and returns the bitcode. A source that does not
 * compile is ERROR_INPUT. */
scratch_file *recipe_compile(struct recipe *recipe, guint64 *stamp, GError **error);
#endif
