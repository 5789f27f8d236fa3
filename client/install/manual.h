/* client/install/manual.h: man pages from the command table. */
#ifndef TL_CLIENT_INSTALL_MANUAL_H
#define TL_CLIENT_INSTALL_MANUAL_H
#include <glib.h>
#include <stdbool.h>

/* Writes typelink.1, typelinkd.1 and a typelink-COMMAND.1 for each command into `folder`. */
bool manual_write(const char *folder, GError **error);
#endif
