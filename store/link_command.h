/* store/link_command.h: what a build's link command said of a program, beyond its modules. */
#ifndef TL_STORE_LINK_COMMAND_H
#define TL_STORE_LINK_COMMAND_H
#include "store/db.h"

/* The paths of the program's objects and archive members that had no bitcode, in link order. The
 * strings are copied into `strings`. */
GPtrArray *program_missing_inputs(struct db *db, gint64 program, GStringChunk *strings);

/* The file that the link of the program `name` made, or NULL. */
const char *program_output(struct db *db, const char *name, GStringChunk *strings);

void program_set_link(struct db *writer, gint64 program, const char *output,
                      const GPtrArray *missing);
void program_forget_link(struct db *writer, gint64 program);
#endif
