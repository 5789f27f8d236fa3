/* worker/llvm/ir/hints.h: from what LLVM says about an input to its cause and remedy. */
#ifndef TL_WORKER_LLVM_IR_HINTS_H
#define TL_WORKER_LLVM_IR_HINTS_H
#include <glib.h>
#include <stdbool.h>

#include "model/tasks.h"

/* Each adds the problem of an input that LLVM's reader refused with `complaint`. */
void explain_text(GPtrArray *problems, GBytes *text, const char *complaint);
void explain_bitcode(GPtrArray *problems, GBytes *bitcode, const char *complaint);

/* New: the remedy for a problem that the verifier found. */
char *hint_for_verifier(const struct problem *problem);

/* New: the remedy when a newer LLVM than ours wrote the input; otherwise NULL. */
char *hint_for_newer_producer(GBytes *input);

/* Collects what is wrong with an input. */

/* An empty GPtrArray that owns its struct problem and their strings. */
GPtrArray *problems_new(void);
struct problem *problem_add(GPtrArray *problems, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* New: the place, the message and the hint as one sentence. */
char *problem_text(const struct problem *problem);
#endif
