/* client/install/complete.h: what may come next on a command line, from the command table. */
#ifndef TL_CLIENT_INSTALL_COMPLETE_H
#define TL_CLIENT_INSTALL_COMPLETE_H
#include "common/json.h"

/* `words` are those after the program's name, as typed; the last is the one to complete. Prints
 * "files", "folders", "command N" (word N on is another command line) or "words". After "words"
 * each line is a candidate, perhaps with a tab and its meaning. */
void print_completions(const cJSON *words);
#endif
