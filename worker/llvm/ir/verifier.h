/* worker/llvm/ir/verifier.h: LLVM's verifier, with each complaint taken apart and given a place. */
#ifndef TL_WORKER_LLVM_IR_VERIFIER_H
#define TL_WORKER_LLVM_IR_VERIFIER_H
#include <llvm-c/Core.h>

#include "worker/llvm/ir/hints.h"

/* Adds the module's problems. False when the verifier complains; the module then loses its debug
 * info, which tells whether the code alone is sound. `input` is what the module was read from. */
bool verifier_check(LLVMModuleRef module, GBytes *input, GPtrArray *problems);
#endif
