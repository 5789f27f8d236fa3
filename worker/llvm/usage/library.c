#include "worker/llvm/usage/library.h"

#include <string.h>

#include "worker/llvm/ir/walk.h"

#define READS(position) {position, ACCESS_READ}
#define WRITES(position) {position, ACCESS_WRITE}

static const struct transfer transfers[] = {
    {"llvm.memcpy.", {WRITES(1), READS(2)}, 3, true},
    {"llvm.memmove.", {WRITES(1), READS(2)}, 3, true},
    {"llvm.memset.", {WRITES(1)}, 3, true},
    {"memcpy", {WRITES(1), READS(2)}, 3, true},
    {"memmove", {WRITES(1), READS(2)}, 3, true},
    {"memset", {WRITES(1)}, 3, true},
    {"__memcpy_chk", {WRITES(1), READS(2)}, 3, true},
    {"__memmove_chk", {WRITES(1), READS(2)}, 3, true},
    {"__memset_chk", {WRITES(1)}, 3, true},
    {"bzero", {WRITES(1)}, 2, true},
    {"explicit_bzero", {WRITES(1)}, 2, true},
    {"memcmp", {READS(1), READS(2)}, 3, false},
    {"bcmp", {READS(1), READS(2)}, 3, false},
    {"read", {WRITES(2)}, 3, false},
    {"pread", {WRITES(2)}, 3, false},
    {"pread64", {WRITES(2)}, 3, false},
    {"recv", {WRITES(2)}, 3, false},
    {"recvfrom", {WRITES(2)}, 3, false},
    {"fread", {WRITES(1)}, 0, false},
    {"write", {READS(2)}, 3, false},
    {"pwrite", {READS(2)}, 3, false},
    {"pwrite64", {READS(2)}, 3, false},
    {"send", {READS(2)}, 3, false},
    {"sendto", {READS(2)}, 3, false},
    {"fwrite", {READS(1)}, 0, false},
    {"ioctl", {READS(3), WRITES(3)}, 0, false},
};

static const char *callee_name(LLVMValueRef call)
{
    LLVMValueRef callee = LLVMIsAFunction(LLVMGetCalledValue(call));
    return callee ? ir_name(callee) : "";
}

const struct transfer *library_transfer(LLVMValueRef call)
{
    const char *name = callee_name(call);
    EACH_RECORD(const struct transfer, transfer, transfers, G_N_ELEMENTS(transfers)) {
        if (*name != *transfer->name)
            continue;
        size_t length = strlen(transfer->name);
        if (strncmp(name, transfer->name, length + (transfer->name[length - 1] != '.')) == 0)
            return LLVMGetNumArgOperands(call) >=
                           MAX(transfer->length, transfer->arguments[0].position)
                       ? transfer
                       : NULL;
    }
    return NULL;
}

bool library_fill(LLVMValueRef call, const struct transfer *transfer, guint64 *bits)
{
    long long byte = 0;
    bool given = transfer->length == 3; /* bzero() has no such argument */
    if (!transfer->is_copy || transfer->arguments[1].position ||
        (given && !ir_constant(LLVMGetOperand(call, 1), &byte)))
        return false;
    *bits = (guint8)byte == 0xff ? ALL_BITS : 0;
    return *bits || (guint8)byte == 0;
}

bool library_only_annotates(LLVMValueRef call)
{
    static const char *const prefixes[] = {
        "llvm.lifetime.",    "llvm.objectsize.",  "llvm.invariant.", "llvm.assume",
        "llvm.is.constant.", "llvm.threadlocal.", "llvm.fake.use"};
    const char *name = callee_name(call);
    for (size_t i = 0; *name == 'l' && i < G_N_ELEMENTS(prefixes); i++)
        if (g_str_has_prefix(name, prefixes[i]))
            return true;
    return false;
}

enum allocation library_allocation(LLVMValueRef value)
{
    if (!ir_is_call(ir_opcode(value)) || !ir_call_allocates(value))
        return ALLOCATES_NOT;
    return strcmp(callee_name(value), "calloc") == 0 ? ALLOCATES_ZEROS : ALLOCATES;
}
