/* daemon/analysis/source_file.h: what the index has from one source file, which may be NULL. */
#ifndef TL_DAEMON_ANALYSIS_SOURCE_FILE_H
#define TL_DAEMON_ANALYSIS_SOURCE_FILE_H
#include "daemon/analysis/accesses.h"

/* The set of modules with a definition or code from the file. */
const GArray *file_modules(struct catalog *catalog, const char *file);

/* Changes when one of those modules does. */
hash_id file_revision(struct catalog *catalog, const char *file);

/* New: the sorted struct access on the lines from `first` to `last`, to fields with this name or
 * to their parts. Each has the path up to that name, and no function. */
GArray *file_accesses(struct catalog *catalog, const char *file, unsigned first, unsigned last,
                      const char *name);
#endif
