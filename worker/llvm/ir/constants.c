#include "worker/llvm/ir/constants.h"

#include "worker/llvm/ir/walk.h"

enum { MOST_USES = 24, MOST_FORWARDS = 4 };

bool ir_scalar_bits(LLVMValueRef value, guint64 *bits)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    if (LLVMIsAConstantFP(value) && (kind == LLVMFloatTypeKind || kind == LLVMDoubleTypeKind))
        value = LLVMConstBitCast(value, LLVMIntTypeInContext(LLVMGetTypeContext(type),
                                                             kind == LLVMFloatTypeKind ? 32 : 64));
    long long number;
    *bits = ir_constant(value, &number) ? LLVMConstIntGetZExtValue(value) : 0;
    return *bits || (LLVMIsAConstant(value) && LLVMIsNull(value));
}

LLVMValueRef ir_scalar_at(LLVMTargetDataRef layout, LLVMValueRef constant, guint64 *byte)
{
    while (constant && *byte < LLVMStoreSizeOfType(layout, LLVMTypeOf(constant))) {
        LLVMTypeRef type = LLVMTypeOf(constant);
        LLVMTypeKind kind = LLVMGetTypeKind(type);
        guint64 position;
        if (kind == LLVMStructTypeKind) {
            position = LLVMElementAtOffset(layout, type, *byte);
            *byte -= LLVMOffsetOfElement(layout, type, position);
        } else if (kind == LLVMArrayTypeKind || kind == LLVMVectorTypeKind) {
            guint64 step = LLVMABISizeOfType(layout, LLVMGetElementType(type));
            position = *byte / step;
            *byte %= step;
        } else {
            return constant;
        }
        constant = LLVMGetAggregateElement(constant, position);
    }
    return NULL;
}

bool ir_bits_at(LLVMTargetDataRef layout, LLVMValueRef constant, guint64 offset, unsigned size,
                guint64 *bits)
{
    bool big = LLVMByteOrder(layout) == LLVMBigEndian;
    *bits = 0;
    for (unsigned done = 0; done < size;) {
        guint64 byte = (offset + done) / 8, number = 0;
        LLVMValueRef scalar = ir_scalar_at(layout, constant, &byte);
        guint64 width = scalar ? 8 * LLVMStoreSizeOfType(layout, LLVMTypeOf(scalar)) : 8;
        if (width > 64 || (scalar && !LLVMIsUndef(scalar) && !ir_scalar_bits(scalar, &number)))
            return false;
        unsigned first = (scalar ? 8 * byte : 0) + (offset + done) % 8;
        unsigned count = MIN(width - first, size - done);
        number = number >> (big ? width - first - count : first) & G_MAXUINT64 >> (64 - count);
        *bits |= number << (big ? size - done - count : done);
        done += count;
    }
    return true;
}

static LLVMValueRef only_assigned(LLVMValueRef variable)
{
    LLVMValueRef assigned = NULL;
    int count = 0;
    for (LLVMUseRef use = LLVMGetFirstUse(variable); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        LLVMOpcode opcode = ir_opcode(user);
        if (++count > MOST_USES)
            return NULL;
        if (opcode == LLVMStore && !assigned && LLVMGetOperand(user, 0) != variable)
            assigned = LLVMGetOperand(user, 0);
        else if (opcode != LLVMLoad && !ir_marks_lifetime(user))
            return NULL;
    }
    return assigned;
}

LLVMValueRef ir_forwarded(LLVMValueRef value)
{
    for (int i = 0; i < MOST_FORWARDS && ir_opcode(value) == LLVMLoad; i++) {
        LLVMValueRef variable = LLVMIsAAllocaInst(LLVMGetOperand(value, 0));
        LLVMValueRef assigned = variable ? only_assigned(variable) : NULL;
        if (!assigned || LLVMTypeOf(assigned) != LLVMTypeOf(value))
            break;
        value = assigned;
    }
    return value;
}
