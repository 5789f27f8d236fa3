/* worker/llvm/ir/hints.h: from what LLVM says about an input to its cause and remedy. */
#ifndef TL_WORKER_LLVM_IR_HINTS_H
#define TL_WORKER_LLVM_IR_HINTS_H
#include "worker/llvm/ir/problem.h"

/* Each adds the problem of an input that LLVM's reader refused with `complaint`. */
void explain_text(GPtrArray *problems, GBytes *text, const char *complaint);
void explain_bitcode(GPtrArray *problems, GBytes *bitcode, const char *complaint);

/* New: the remedy for a problem that the verifier found. */
char *hint_for_verifier(const struct problem *problem);

/* New: the remedy when a newer LLVM than ours wrote the input; otherwise NULL. */
char *hint_for_newer_producer(GBytes *input);
#endif
