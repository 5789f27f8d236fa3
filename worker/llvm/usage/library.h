/* worker/llvm/usage/library.h: what LLVM's intrinsics and the C library do with memory. */
#ifndef TL_WORKER_LLVM_USAGE_LIBRARY_H
#define TL_WORKER_LLVM_USAGE_LIBRARY_H
#include <llvm-c/Core.h>

#include "model/usage.h"

/* A function that handles an object as bytes. Arguments count from 1; 0 means none. */
struct transfer {
    const char *name; /* a final '.' makes it a prefix */
    struct transferred {
        unsigned position;
        enum access_kind kind;
    } arguments[2];
    unsigned length;
    bool is_copy; /* or a fill: what the compiler itself makes of an assignment */
};

/* NULL for any other call. */
const struct transfer *library_transfer(LLVMValueRef call);

/* Whether the transfer fills with zeros or with ones, and then which. */
bool library_fill(LLVMValueRef call, const struct transfer *transfer, guint64 *bits);

/* Whether the call, such as a lifetime marker, takes a pointer but does nothing with it. */
bool library_only_annotates(LLVMValueRef call);

enum allocation { ALLOCATES_NOT, ALLOCATES, ALLOCATES_ZEROS };
enum allocation library_allocation(LLVMValueRef value);
#endif
