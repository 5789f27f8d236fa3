/* daemon/link/protocol.h: what the daemon asks of a worker in order to link. */
#ifndef TL_DAEMON_LINK_PROTOCOL_H
#define TL_DAEMON_LINK_PROTOCOL_H

/* Modules are linked in groups, and a group cannot see the rest of the program. A hint tells it
 * about a symbol whose fate is decided outside; worker/anchor.h acts on them. */
enum hint {
    HINT_OFFER,      /* linked only on demand, and an earlier module asks for it */
    HINT_PIN,        /* must stay, though an earlier copy that is linked only on demand wins */
    HINT_OVERRIDDEN, /* a later module replaces it, but what it refers to stays */
};
#define HINTS_FORMAT "a(ys)" /* enum hint, symbol */

/* A file to link: its path, the module's own path, its content name, and its hints. A run has only
 * its cache folder and its key, and may be unfinished: the worker then waits for it. */
#define PIECE_FORMAT "(sss" HINTS_FORMAT ")"

enum stage {
    STAGE_RUN,     /* modules into a run */
    STAGE_PROGRAM, /* all the modules, or all the runs */
};

/* enum stage, idle priority, cache folder, key, pieces -> the new file's path */
#define LINK_TASK "link"

/* A module flag's name, pieces -> each piece's value as text, empty where it has none */
#define FLAG_TASK "link.flag"

/* A function to instrument: its symbol, and the file and line of its declaration if known. */
#define TARGET_FORMAT "(ssu)"

/* Linked program, output, as text, strip debug info, hook or "", targets or nothing for all ->
 * how many functions were instrumented, whether the program defines the hook */
#define REWRITE_TASK "link.rewrite"
#define REWRITTEN_FORMAT "(ub)"
#endif
