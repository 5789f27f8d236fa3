/* daemon/link/output.h: writes a linked program for the user, changed on the way if asked. */
#ifndef TL_DAEMON_LINK_OUTPUT_H
#define TL_DAEMON_LINK_OUTPUT_H
#include "daemon/link/linker.h"

/* A source function. Its place tells it from static functions of the same name. */
struct hook_target {
    const char *symbol, *file; /* `file` is empty when it is not known */
    unsigned line;
};

struct output {
    const char *path; /* text IR when it ends in .ll */
    bool strip_debug;
    const char *hook;      /* NULL for no instrumentation */
    const GArray *targets; /* struct hook_target; NULL for every function */
};

struct written {
    guint instrumented;
    bool hook_defined;
};

/* Fails on a path that cannot be right, so that no one waits for a link in vain. */
bool output_check(const struct output *output, const char *index, GError **error);

/* The file appears whole or not at all, and the linked program stays as it was. */
bool output_write(const struct output *output, const struct linked *program, const struct job *job,
                  struct written *written, GError **error);
#endif
