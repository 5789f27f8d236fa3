/* toolchain/layout_probe.h: a small source whose object tells a compiler's rules of layout. No
 * macro tells them all, and they follow from flags that only one of two compilers may have. */
#ifndef TL_TOOLCHAIN_LAYOUT_PROBE_H
#define TL_TOOLCHAIN_LAYOUT_PROBE_H
#include "toolchain/tool.h"

/* The source, which is C as well as C++, in a file with that suffix. NULL if it cannot be written.
 */
scratch_file *layout_probe_write(const char *suffix);

/* New: the findings of `compiler`, a list of words that lacks only the files; NULL if it fails. */
char *layout_probe_run(const GPtrArray *compiler, const char *directory, const char *source);

bool layout_has_short_enums(const char *findings);

/* New: the first rule on which two findings differ, such as "the size of long double (16, not 12)";
 * or NULL. */
char *layout_difference(const char *real, const char *imitated);
#endif
