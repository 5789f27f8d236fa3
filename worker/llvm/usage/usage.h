/* worker/llvm/usage/usage.h: the second walk over a module, which finds who uses each type and who
 * reads or writes each field. */
#ifndef TL_WORKER_LLVM_USAGE_USAGE_H
#define TL_WORKER_LLVM_USAGE_USAGE_H
#include "worker/llvm/scan/scan.h"

/* A usage_shape pack. */
GBytes *usage_facts(struct scan *scan);
#endif
