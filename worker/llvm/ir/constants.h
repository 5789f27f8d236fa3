/* worker/llvm/ir/constants.h: the bits of constants, and values that unoptimised code parks in a
 * variable. */
#ifndef TL_WORKER_LLVM_IR_CONSTANTS_H
#define TL_WORKER_LLVM_IR_CONSTANTS_H
#include <glib.h>
#include <llvm-c/Target.h>
#include <stdbool.h>

/* False unless `value` is a number or a null pointer of at most 64 bits. */
bool ir_scalar_bits(LLVMValueRef value, guint64 *bits);

/* The scalar in `constant` that holds the byte, or NULL. Makes `byte` an offset in that. */
LLVMValueRef ir_scalar_at(LLVMTargetDataRef layout, LLVMValueRef constant, guint64 *byte);

/* The number in `size` bits, at most 64, at a bit offset of a constant. False where it has an
 * address. */
bool ir_bits_at(LLVMTargetDataRef layout, LLVMValueRef constant, guint64 offset, unsigned size,
                guint64 *bits);

/* For a load of a local variable that is assigned once, what it was assigned; else `value`. */
LLVMValueRef ir_forwarded(LLVMValueRef value);
#endif
