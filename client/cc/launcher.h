/* client/cc/launcher.h: `typelink cc`. The build's compiler runs untouched, while clang compiles
 * the same sources for the index. Nothing here prints or changes the exit status. */
#ifndef TL_CLIENT_CC_LAUNCHER_H
#define TL_CLIENT_CC_LAUNCHER_H
#include "client/session.h"

/* Returns the compiler's exit status, or dies of the signal that it died of. */
int launcher_run(struct session *session, const cJSON *params);
#endif
