/* toolchain/imitation.h: the clang, and its flags, that see a source as the build's compiler does.
 */
#ifndef TL_TOOLCHAIN_IMITATION_H
#define TL_TOOLCHAIN_IMITATION_H
#include "toolchain/arguments.h"

/* Appends them to `words`. A clang whose bitcode the worker reads stands for itself, unless
 * $TYPELINK_CLANG names another. What the compiler answers is remembered in `index`. Returns a new
 * sentence when the two are known to differ, or cannot be compared; else NULL. */
char *imitate_compiler(const struct compiler_command *command, const struct compiler_source *source,
                       const char *directory, const char *index, GPtrArray *words);
#endif
