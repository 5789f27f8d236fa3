/* daemon/ingest/build.h: what `typelink cc` reports of a build. As with ingest.h, each call blocks
 * until it is stored, paths are resolved, and `program` may be NULL. */
#ifndef TL_DAEMON_INGEST_BUILD_H
#define TL_DAEMON_INGEST_BUILD_H
#include "daemon/ingest/ingest.h"
#include "daemon/ingest/input.h"

struct compile_step {
    const char *output;
    bool links;      /* the output is a program, and no object was kept */
    bool overwrites; /* the output existed before */
    struct recipe *recipe;
    const char *bitcode; /* NULL when clang failed: the module, now out of date, is removed */
    hash_id stamp;
};

/* Takes the step's recipe, and returns the module's path. Refused bitcode is ERROR_INPUT. Without
 * bitcode, the object's own DWARF `stands_in` if it has any. */
char *ingest_compile_step(struct ingest *ingest, struct compile_step step, const char *program,
                          const struct job *job, bool *stands_in, GError **error);
#endif
