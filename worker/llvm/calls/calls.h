/* worker/llvm/calls/calls.h: the calls, references and function pointers of one module. */
#ifndef TL_WORKER_LLVM_CALLS_CALLS_H
#define TL_WORKER_LLVM_CALLS_CALLS_H

#include "worker/llvm/scan/scan.h"

/* New: a calls_shape pack. */
GBytes *call_facts(struct scan *scan);

#endif
