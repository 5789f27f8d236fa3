/* daemon/inspect/tasks.h: the requests and results of this folder's worker tasks. */
#ifndef TL_DAEMON_INSPECT_TASKS_H
#define TL_DAEMON_INSPECT_TASKS_H
#include <glib.h>

/* Takes a path, and whether typelink wrote the file, which frees it from the limits on inputs.
 * Gives problems_encode(). */
#define VERIFY_TASK "verify"

/* Takes the path of bitcode and an opcode. Gives each opcode's count, and for each function with
 * that opcode a CENSUS_ENTRY: name, symbol, file, line and count. */
#define CENSUS_TASK "census"
#define CENSUS_ENTRY "(msmsmsut)"
GVariant *census_task(GVariant *request, GError **error);

/* A module: its path, its kept bitcode, its symbols where they may be needed, and whether to run
 * its constructors. */
#define UNIT_DESCRIPTION "(ssayb)"

/* Takes a name, whether to fold, the units, the symbols to read in each unit (an empty one: search
 * the debug info for the name), and the unit that defines each record of which it was told that it
 * is missing. Gives the GLOBAL_ENTRYs, notes, and the keys of the missing records. */
#define GLOBAL_TASK "global"
#define GLOBAL_REQUEST "(sb@a" UNIT_DESCRIPTION "@a(us)@a(tu))"
/* name, type, module, symbol, initializer, blocker, value, enumerators, file, line, init, constant
 */
#define GLOBAL_ENTRY "(msmsmsmsmsmsmsmsmsuub)"
GVariant *global_task(GVariant *request, GError **error);
#endif
