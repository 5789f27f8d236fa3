/* toolchain/clang.h: running clang in the place of a build's compiler. */
#ifndef TL_TOOLCHAIN_CLANG_H
#define TL_TOOLCHAIN_CLANG_H
#include <glib.h>

/* Appends a clang, and the flags that give it the language and target of `compiler`. */
void clang_stand_in(const char *compiler, const char *directory, GStrvBuilder *arguments);

/* Appends as flags the header folders that the environment names, so that the same arguments mean
 * the same in the daemon. */
void clang_search_paths(GStrvBuilder *arguments);

/* Writes bitcode to `output`, and returns the files that clang read. */
GStrv clang_compile(const char *directory, char *const *arguments, const char *output,
                    GError **error);
#endif
