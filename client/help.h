/* client/help.h: help text from the command table. */
#ifndef TL_CLIENT_HELP_H
#define TL_CLIENT_HELP_H
#include "common/command.h"

extern const char program_summary[], program_example[];

/* The options that every command takes. */
extern const struct param global_options[];

/* New: "program set", "--strip-debug", "-o, --output FILE" or "PATH", and the whole usage line. */
char *command_words(const struct command *command);
char *option_name(const struct param *param);
char *param_label(const struct param *param);
char *command_usage(const struct command *command);

/* The list of commands, or with `group` those that start with that word. */
void help_print_commands(const char *group);
void help_print_command(const struct command *command);
#endif
