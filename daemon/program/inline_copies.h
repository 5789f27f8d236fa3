/* daemon/program/inline_copies.h: copies of an inline function that an #if has made different. */
#ifndef TL_DAEMON_PROGRAM_INLINE_COPIES_H
#define TL_DAEMON_PROGRAM_INLINE_COPIES_H
#include "daemon/program/namesakes.h"

/* Takes back the dropping of one copy for each body that no kept copy has. `rivals` holds struct
 * rival, sorted by module. */
void inline_copies_keep_different(struct program *program, const GArray *rivals);
#endif
