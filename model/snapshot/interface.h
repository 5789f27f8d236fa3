/* model/snapshot/interface.h: what makes a caller that was built against one exported snapshot
 * misbehave with the library of another. */
#ifndef TL_MODEL_SNAPSHOT_INTERFACE_H
#define TL_MODEL_SNAPSHOT_INTERFACE_H
#include "model/snapshot/diff.h"

void compare_interfaces(struct diff *diff, const struct snapshot *before,
                        const struct snapshot *after);
#endif
