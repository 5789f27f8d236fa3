/* worker/link/patch.h: the task of a live link's worker, which keeps the program between requests.
 */
#ifndef TL_WORKER_LINK_PATCH_H
#define TL_WORKER_LINK_PATCH_H
#include <glib.h>
#include <stdbool.h>

bool run_patch(const void *message, GError **error);
#endif
