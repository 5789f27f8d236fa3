/* store/doubt.h: why a module that is in the index may not be what the real compiler made. While a
 * module has a doubt, the index and the module's programs are incomplete. A doubt follows a renamed
 * module and leaves with a removed one. What is missing altogether is in toolchain/trouble.h. */
#ifndef TL_STORE_DOUBT_H
#define TL_STORE_DOUBT_H
#include "store/db.h"

/* A module has at most one of each kind. */
enum doubt_kind {
    DOUBT_COMMAND, /* clang could not be made to follow the compiler or one of its flags */
    DOUBT_OBJECT,  /* the real object disagrees */
    DOUBT_MOVED,   /* its facts name the folder that the tree has left */
};

struct doubt {
    gint64 module;
    enum doubt_kind kind;
    const char *message;
};

/* `message` names the cause and any remedy, without the module's name, and NULL ends the doubt. So
 * whoever checks calls this after every check. Does nothing unless `path` is a module. */
void doubt_set(struct db *writer, const char *path, enum doubt_kind kind, const char *message);

/* New: every struct doubt. The messages are copied into `strings`. */
GArray *doubt_list(struct db *db, GStringChunk *strings);
#endif
