/* toolchain/recipe.h: how clang makes the index's bitcode of one source in a build: before
 * optimisation, with debug info, and with every type kept. */
#ifndef TL_TOOLCHAIN_RECIPE_H
#define TL_TOOLCHAIN_RECIPE_H
#include "common/recipe.h"
#include "toolchain/arguments.h"

/* The clang is $TYPELINK_CLANG, else the build's compiler if that is one, else the system's. */
struct recipe *recipe_new(const struct compiler_command *command,
                          const struct compiler_source *source, const char *directory);

/* A hash of the arguments and of the dependencies' sizes and times. It is 0, and proves nothing,
 * when one is missing or may have changed after `since`, a value of g_get_real_time(). */
guint64 recipe_stamp(const struct recipe *recipe, gint64 since);

/* Runs clang, without any flag that it refuses and that cannot change a layout. Sets the
 * dependencies and `stamp`, and returns a temporary file for scratch_file_free(). A source that
 * does not compile is ERROR_INPUT. */
char *recipe_compile(struct recipe *recipe, guint64 *stamp, GError **error);

/* Deletes the file and frees its name, which may be NULL. */
void scratch_file_free(char *path);
#endif
