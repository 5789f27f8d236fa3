/* client/cc/surroundings.h: what the launcher can tell of the build that runs it. */
#ifndef TL_CLIENT_CC_SURROUNDINGS_H
#define TL_CLIENT_CC_SURROUNDINGS_H
#include "toolchain/arguments.h"

/* Whether the command only tests the compiler, for autoconf, CMake, Meson, kbuild or a script named
 * configure; or reads or writes a stream, which cannot be read twice. */
bool is_probe(const struct compiler_command *command, const char *directory);

/* New: the index of a build that names none. It is the nearest one within the work tree of the
 * outermost make or ninja, or else a new one where that works; NULL if that is the root folder. */
char *index_for_build(const char *directory);
#endif
