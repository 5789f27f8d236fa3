/* daemon/ir/problem.h: something wrong with an input, and its remedy. Does not call LLVM. */
#ifndef TL_DAEMON_IR_PROBLEM_H
#define TL_DAEMON_IR_PROBLEM_H
#include <glib.h>
#include <stdbool.h>

/* It owns its strings. What is not known is NULL or 0. */
struct problem {
    char *message, *hint;
    char *symbol;  /* of the function */
    char *excerpt; /* the IR in question */
    char *source;  /* the file that `line` counts in, when that is not the input itself */
    unsigned line, column;
    bool in_debug_info; /* the code is sound */
};

/* An empty GPtrArray that owns its struct problem. */
GPtrArray *problems_new(void);
struct problem *problem_add(GPtrArray *problems, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* New: the place, the message and the hint as one sentence. */
char *problem_text(const struct problem *problem);

/* For the way from a worker to the daemon. */
GVariant *problems_encode(const GPtrArray *problems);
GPtrArray *problems_decode(GVariant *encoded);
#endif
