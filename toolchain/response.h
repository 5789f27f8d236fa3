/* toolchain/response.h: response files, "@FILE" on a compiler's or linker's command line. */
#ifndef TL_TOOLCHAIN_RESPONSE_H
#define TL_TOOLCHAIN_RESPONSE_H
#include <glib.h>

/* New: `words` with each response file, found from `folder`, replaced by its words. One that is
 * not a regular file stays as it is, since reading a pipe would take its words from the compiler.
 */
GStrv response_files_expand(const char *folder, const char *const *words);
#endif
