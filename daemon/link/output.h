/* daemon/link/output.h: writes a linked program for the user, changed on the way if asked. */
#ifndef TL_DAEMON_LINK_OUTPUT_H
#define TL_DAEMON_LINK_OUTPUT_H
#include "daemon/link/linker.h"
#include "model/tasks.h"

struct output {
    const char *path; /* text IR when it ends in .ll */
    bool is_final;    /* the linked file has that form already */
    bool strip_debug;
    const char *hook; /* NULL for no instrumentation */
    GArray *targets;  /* struct hook_target; NULL for every function */
};

/* Fails on a path that cannot be right, so that no one waits for a link in vain. */
bool output_check(const struct output *output, const char *index, GError **error);

/* The file appears whole or not at all, and the linked program stays as it was. */
bool output_write(const struct output *output, const struct linked *program, const struct job *job,
                  struct rewrite_reply *written, GError **error);
#endif
