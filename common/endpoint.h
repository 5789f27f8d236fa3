/* common/endpoint.h: where an index's daemon listens, and who may talk to it. */
#ifndef TL_COMMON_ENDPOINT_H
#define TL_COMMON_ENDPOINT_H
#include <glib.h>
#include <stdbool.h>

#define INDEX_NAME ".typelink"
#define DATABASE_NAME "index.db"

/* The socket of the index in the resolved folder `index`. It lies in a short folder private to the
 * user, which this creates, since an index's own path may not fit in a socket address. */
char *endpoint_path(const char *index, GError **error);

/* A descriptor that makes its holder the index's only daemon, or -1. `error` stays unset when
 * another process has the lock. */
int endpoint_lock(const char *index, GError **error);

/* Whether another user owns the index's database. */
bool endpoint_is_foreign(const char *index);

/* New: the path of a folder in the index, which this creates. NULL when it cannot, or when the
 * index is another user's, whom our files would lock out. */
char *index_make_folder(const char *index, const char *name);

/* Does nothing to a folder that may hold files of the user's. */
void index_hide_from_git(const char *index);

/* Whether the process at the other end of `socket` belongs to this user; `pid` may be NULL. */
bool endpoint_peer_is_owner(int socket, int *pid);
#endif
