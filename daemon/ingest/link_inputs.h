/* daemon/ingest/link_inputs.h: the objects that a link takes, and their modules. */
#ifndef TL_DAEMON_INGEST_LINK_INPUTS_H
#define TL_DAEMON_INGEST_LINK_INPUTS_H
#include "daemon/ingest/batch.h"
#include "toolchain/link_line.h"

struct link_input {
    char *path;
    GArray *modules; /* never empty; 0 stands for code without bitcode */
};

/* A GArray of struct link_input in link order. Bitcode among them that the index lacks is added to
 * it, so the caller holds a pin on the store. */
GArray *link_inputs_find(struct ingest *ingest, const struct link_line *line, const char *directory,
                         const struct job *job, GError **error);
#endif
