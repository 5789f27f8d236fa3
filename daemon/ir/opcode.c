#include "daemon/ir/opcode.h"

#include "common/suggest.h"

static const char *const names[OPCODE_LIMIT] = {
    [LLVMRet] = "ret",
    [LLVMBr] = "br",
    [LLVMSwitch] = "switch",
    [LLVMIndirectBr] = "indirectbr",
    [LLVMInvoke] = "invoke",
    [LLVMUnreachable] = "unreachable",
    [LLVMCallBr] = "callbr",
    [LLVMFNeg] = "fneg",
    [LLVMAdd] = "add",
    [LLVMFAdd] = "fadd",
    [LLVMSub] = "sub",
    [LLVMFSub] = "fsub",
    [LLVMMul] = "mul",
    [LLVMFMul] = "fmul",
    [LLVMUDiv] = "udiv",
    [LLVMSDiv] = "sdiv",
    [LLVMFDiv] = "fdiv",
    [LLVMURem] = "urem",
    [LLVMSRem] = "srem",
    [LLVMFRem] = "frem",
    [LLVMShl] = "shl",
    [LLVMLShr] = "lshr",
    [LLVMAShr] = "ashr",
    [LLVMAnd] = "and",
    [LLVMOr] = "or",
    [LLVMXor] = "xor",
    [LLVMAlloca] = "alloca",
    [LLVMLoad] = "load",
    [LLVMStore] = "store",
    [LLVMGetElementPtr] = "getelementptr",
    [LLVMTrunc] = "trunc",
    [LLVMZExt] = "zext",
    [LLVMSExt] = "sext",
    [LLVMFPToUI] = "fptoui",
    [LLVMFPToSI] = "fptosi",
    [LLVMUIToFP] = "uitofp",
    [LLVMSIToFP] = "sitofp",
    [LLVMFPTrunc] = "fptrunc",
    [LLVMFPExt] = "fpext",
    [LLVMPtrToInt] = "ptrtoint",
    [LLVMPtrToAddr] = "ptrtoaddr",
    [LLVMIntToPtr] = "inttoptr",
    [LLVMBitCast] = "bitcast",
    [LLVMAddrSpaceCast] = "addrspacecast",
    [LLVMICmp] = "icmp",
    [LLVMFCmp] = "fcmp",
    [LLVMPHI] = "phi",
    [LLVMCall] = "call",
    [LLVMSelect] = "select",
    [LLVMVAArg] = "va_arg",
    [LLVMExtractElement] = "extractelement",
    [LLVMInsertElement] = "insertelement",
    [LLVMShuffleVector] = "shufflevector",
    [LLVMExtractValue] = "extractvalue",
    [LLVMInsertValue] = "insertvalue",
    [LLVMFreeze] = "freeze",
    [LLVMFence] = "fence",
    [LLVMAtomicCmpXchg] = "cmpxchg",
    [LLVMAtomicRMW] = "atomicrmw",
    [LLVMResume] = "resume",
    [LLVMLandingPad] = "landingpad",
    [LLVMCleanupRet] = "cleanupret",
    [LLVMCatchRet] = "catchret",
    [LLVMCatchPad] = "catchpad",
    [LLVMCleanupPad] = "cleanuppad",
    [LLVMCatchSwitch] = "catchswitch",
};

const char *opcode_name(LLVMOpcode opcode)
{
    return (unsigned)opcode < OPCODE_LIMIT && names[opcode] ? names[opcode] : "unknown";
}

LLVMOpcode opcode_named(const char *name)
{
    for (int opcode = 0; opcode < OPCODE_LIMIT; opcode++)
        if (names[opcode] && g_ascii_strcasecmp(names[opcode], name) == 0)
            return opcode;
    return 0;
}

GPtrArray *opcode_suggest(const char *word)
{
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    for (int opcode = 0; opcode < OPCODE_LIMIT; opcode++)
        if (names[opcode])
            g_ptr_array_add(known, (char *)names[opcode]);
    return suggest(word, known);
}
