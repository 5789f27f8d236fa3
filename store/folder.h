/* store/folder.h: whether an index may be changed. */
#ifndef TL_STORE_FOLDER_H
#define TL_STORE_FOLDER_H
#include <glib.h>
#include <stdbool.h>

/* Fails with ERROR_STORAGE when the index is another user's, is read-only or has no room. */
bool folder_check_writable(const char *index, GError **error);
#endif
