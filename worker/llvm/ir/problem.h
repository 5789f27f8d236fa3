/* worker/llvm/ir/problem.h: collects what is wrong with an input. */
#ifndef TL_WORKER_LLVM_IR_PROBLEM_H
#define TL_WORKER_LLVM_IR_PROBLEM_H
#include <glib.h>
#include <stdbool.h>

#include "model/tasks.h"

/* An empty GPtrArray that owns its struct problem and their strings. */
GPtrArray *problems_new(void);
struct problem *problem_add(GPtrArray *problems, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* New: the place, the message and the hint as one sentence. */
char *problem_text(const struct problem *problem);
#endif
