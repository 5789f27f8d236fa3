/* daemon/ingest/object.h: a build's objects and archives, and the modules that stand for them. */
#ifndef TL_DAEMON_INGEST_OBJECT_H
#define TL_DAEMON_INGEST_OBJECT_H
#include "facts/id.h"
#include "store/db.h"

/* A file, or a member of an archive. */
struct object {
    char *path;    /* "lib.a(x.o)", or for a member of a thin archive its own file */
    char *name;    /* without folders */
    GBytes *bytes; /* NULL when the file cannot be read */
    bool is_file;
};

struct object *object_read(const char *path);
void object_free(struct object *object);
typedef struct object build_object;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(build_object, object_free)

/* A GPtrArray that owns a struct object for each member. Fails with ERROR_INPUT. */
GPtrArray *object_members(const struct object *archive, GError **error);

hash_id object_digest(const struct object *object);
bool object_has_bitcode(const struct object *object);

/* The modules that `typelink cc` made for the object, in order; 0 stands for a part without
 * bitcode. It is known by its bytes. One that a tool such as strip has changed since is known by
 * its path, as long as its sources are as they were. */
GArray *object_known_modules(struct db *reader, const struct object *object);
#endif
