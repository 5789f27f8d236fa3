/* daemon/ingest/gather.h: collects the inputs that files, folders, archives and compilation
 * databases stand for: in order, each once. */
#ifndef TL_DAEMON_INGEST_GATHER_H
#define TL_DAEMON_INGEST_GATHER_H
#include "daemon/ingest/input.h"
#include "store/db.h"

/* An archive or compilation database, as it is now. */
struct container {
    char *path;
    GPtrArray *members; /* their paths */
    bool incomplete;    /* a part of it could not be read */
};

typedef struct gathering {
    GPtrArray *inputs;     /* struct input */
    GPtrArray *containers; /* struct container */
    GHashTable *seen;
    const char *index;
    struct db *reader;
    struct ingest_report *report;
} gathering;

/* With a `reader`, an object that `typelink cc` made stands for its module. */
struct gathering *gathering_new(const char *index, struct db *reader, struct ingest_report *report);
void gathering_free(struct gathering *gathering);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(gathering, gathering_free)

/* `path` is resolved. */
void gather_path(struct gathering *gathering, const char *path);

/* One input, unless it has been gathered before. Takes `recipe`; it and `container` may be NULL. */
void gather_input(struct gathering *gathering, const char *path, struct recipe *recipe,
                  struct container *container);

/* A new container without members, which the gathering owns. */
struct container *gather_container(struct gathering *gathering, const char *path);
#endif
