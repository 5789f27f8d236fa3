/* worker/llvm/usage/initial.h: the fields that a global's initial value sets. */
#ifndef TL_WORKER_LLVM_USAGE_INITIAL_H
#define TL_WORKER_LLVM_USAGE_INITIAL_H
#include "worker/llvm/usage/place.h"
#include "worker/llvm/usage/recorder.h"

/* Records an ACCESS_INITIAL write for each field that is not zero. `binding` describes a global. */
void initial_record(struct recorder *recorder, const struct binding *binding);
#endif
