#include "daemon/ir/walk.h"

const char *ir_name(LLVMValueRef value)
{
    size_t length;
    const char *name = LLVMGetValueName2(value, &length);
    return length ? name : "";
}

LLVMOpcode ir_opcode(LLVMValueRef value)
{
    switch (LLVMGetValueKind(value)) {
    case LLVMInstructionValueKind:
        return LLVMGetInstructionOpcode(value);
    case LLVMConstantExprValueKind:
        return LLVMGetConstOpcode(value);
    default:
        return 0;
    }
}

bool ir_is_pointer(LLVMValueRef value)
{
    return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMPointerTypeKind;
}

bool ir_is_call(LLVMOpcode opcode)
{
    return opcode == LLVMCall || opcode == LLVMInvoke || opcode == LLVMCallBr;
}

bool ir_constant(LLVMValueRef value, long long *number)
{
    if (!LLVMIsAConstantInt(value) || LLVMGetTypeKind(LLVMTypeOf(value)) != LLVMIntegerTypeKind ||
        LLVMGetIntTypeWidth(LLVMTypeOf(value)) > 64)
        return false;
    *number = LLVMConstIntGetSExtValue(value);
    return true;
}
