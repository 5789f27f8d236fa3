/* worker/evaluate/value/constant.h: LLVM constants as numbers and as addresses. */
#ifndef TL_WORKER_EVALUATE_VALUE_CONSTANT_H
#define TL_WORKER_EVALUATE_VALUE_CONSTANT_H
#include <glib.h>
#include <llvm-c/Core.h>
#include <llvm-c/Target.h>
#include <stdbool.h>

/* The machine that the code is for. */
struct target_machine {
    LLVMContextRef context;
    LLVMTargetDataRef layout;
    LLVMBuilderRef folder; /* it has no position, so it serves only to fold constants */
    bool big_endian;
};

/* What is known about something: a constant, or else why it is not known. */
struct known_value {
    LLVMValueRef constant;
    const char *blocker;
    LLVMValueRef within; /* the object into which an unknown pointer points, or NULL */
};
#define KNOWN(llvm_constant) ((struct known_value){.constant = (llvm_constant)})
#define BLOCKED(reason) ((struct known_value){.blocker = (reason)})

struct address {
    LLVMValueRef base; /* a global or a function; NULL for a plain number */
    gint64 offset;
};

/* False unless `constant`, which may be NULL, is a symbol plus a number, or a number. */
bool address_of(const struct target_machine *target, LLVMValueRef constant,
                struct address *address);

/* `type` is a pointer or an integer. */
LLVMValueRef address_constant(const struct target_machine *target, struct address address,
                              LLVMTypeRef type);

/* What a getelementptr with these operands adds to its pointer; false when one is not a number. */
bool gep_offset(const struct target_machine *target, LLVMValueRef gep, LLVMValueRef *operands,
                gint64 *offset);

/* The parts of a struct, array or vector; other types have none. */
guint64 type_part_count(LLVMTypeRef type);
LLVMTypeRef type_part(LLVMTypeRef type, guint64 position);
guint64 type_part_offset(const struct target_machine *target, LLVMTypeRef type, guint64 position);

bool type_is_aggregate(LLVMTypeRef type);
bool type_is_real(LLVMTypeRef type);

/* A constant of a struct, array or vector type. */
LLVMValueRef constant_from_parts(LLVMTypeRef type, LLVMValueRef *parts);

/* New: the constant as text IR. */
char *constant_text(LLVMValueRef constant);
#endif
