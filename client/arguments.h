/* client/arguments.h: from a command line to a command and its parameters. */
#ifndef TL_CLIENT_ARGUMENTS_H
#define TL_CLIENT_ARGUMENTS_H
#include "common/command.h"

typedef struct invocation {
    const struct command *command; /* NULL only with --help or --version */
    const char *group;             /* "program", when no more of the command was given */
    cJSON *options;                /* the global ones, by name */
    cJSON *params;
} invocation;

/* `invocation` must be cleared even after a failure. */
bool invocation_parse(struct invocation *invocation, char **argv, GError **error);
void invocation_clear(struct invocation *invocation);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(invocation, invocation_clear)
#endif
