/* worker/llvm/usage/code.h: what the instructions of a function do with types. */
#ifndef TL_WORKER_LLVM_USAGE_CODE_H
#define TL_WORKER_LLVM_USAGE_CODE_H
#include "worker/llvm/usage/place.h"
#include "worker/llvm/usage/recorder.h"

/* `bindings` are the function's own. */
void code_record(struct recorder *recorder, struct tracer *tracer, LLVMValueRef function,
                 struct binding *bindings, size_t count);

/* A use of the struct that `type` is or is an array of: of its source type, where that is known.
 * Returns the subject, or 0 when there is no struct. */
hash_id record_ir_use(struct recorder *recorder, const struct site *site, LLVMTypeRef type,
                      enum use_how how);
#endif
