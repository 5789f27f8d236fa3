#include "worker/evaluate/value/constant.h"

#include "worker/llvm/ir/context.h"
#include "worker/llvm/ir/walk.h"

bool gep_offset(const struct target_machine *target, LLVMValueRef gep, LLVMValueRef *operands,
                gint64 *offset)
{
    LLVMTypeRef type = LLVMGetGEPSourceElementType(gep);
    guint64 sum = 0;
    for (int i = 1; i < LLVMGetNumOperands(gep); i++) {
        long long index;
        if (!operands[i] || !ir_constant(operands[i], &index))
            return false;
        sum += i == 1 ? index * LLVMABISizeOfType(target->layout, type)
                      : type_part_offset(target, type, index);
        type = i == 1 ? type : type_part(type, index);
    }
    *offset = (gint64)sum;
    return true;
}

static bool address_of_gep(const struct target_machine *target, LLVMValueRef gep,
                           struct address *address)
{
    int count = LLVMGetNumOperands(gep);
    g_autofree LLVMValueRef *operands = g_new0(LLVMValueRef, count + 1);
    for (int i = 0; i < count; i++)
        operands[i] = LLVMGetOperand(gep, i);
    gint64 offset;
    if (!address_of(target, operands[0], address) || !gep_offset(target, gep, operands, &offset))
        return false;
    address->offset = (gint64)((guint64)address->offset + offset);
    return true;
}

bool address_of(const struct target_machine *target, LLVMValueRef constant, struct address *address)
{
    *address = (struct address){0};
    long long number;
    if (!constant || type_is_aggregate(LLVMTypeOf(constant)))
        return false;
    if (ir_constant(constant, &number)) {
        address->offset = number;
        return true;
    }
    address->base = LLVMIsAGlobalValue(constant);
    if (address->base || LLVMIsAConstantPointerNull(constant))
        return true;
    LLVMOpcode opcode = ir_opcode(constant);
    switch (opcode) {
    case LLVMGetElementPtr:
        return address_of_gep(target, constant, address);
    case LLVMPtrToInt:
    case LLVMIntToPtr:
    case LLVMAddrSpaceCast:
        return address_of(target, LLVMGetOperand(constant, 0), address);
    case LLVMAdd:
    case LLVMSub:
        if (!ir_constant(LLVMGetOperand(constant, 1), &number) ||
            !address_of(target, LLVMGetOperand(constant, 0), address))
            return false;
        address->offset =
            (gint64)(address->offset + (opcode == LLVMAdd ? (guint64)number : -(guint64)number));
        return true;
    default:
        return false;
    }
}

LLVMValueRef address_constant(const struct target_machine *target, struct address address,
                              LLVMTypeRef type)
{
    LLVMValueRef offset = LLVMConstInt(LLVMInt64TypeInContext(target->context), address.offset, 0);
    if (!address.base && LLVMGetTypeKind(type) == LLVMPointerTypeKind)
        return LLVMConstIntToPtr(offset, type);
    if (!address.base)
        return LLVMBuildIntCast2(target->folder, offset, type, true, "");
    LLVMTypeRef byte = LLVMInt8TypeInContext(target->context);
    return LLVMConstPointerCast(LLVMConstGEP2(byte, address.base, &offset, 1), type);
}

guint64 type_part_count(LLVMTypeRef type)
{
    switch (LLVMGetTypeKind(type)) {
    case LLVMStructTypeKind:
        return LLVMCountStructElementTypes(type);
    case LLVMArrayTypeKind:
        return LLVMGetArrayLength2(type);
    case LLVMVectorTypeKind:
        return LLVMGetVectorSize(type);
    default:
        return 0;
    }
}

LLVMTypeRef type_part(LLVMTypeRef type, guint64 position)
{
    return LLVMGetTypeKind(type) == LLVMStructTypeKind ? LLVMStructGetTypeAtIndex(type, position)
                                                       : LLVMGetElementType(type);
}

guint64 type_part_offset(const struct target_machine *target, LLVMTypeRef type, guint64 position)
{
    return LLVMGetTypeKind(type) == LLVMStructTypeKind
               ? LLVMOffsetOfElement(target->layout, type, position)
               : position * LLVMABISizeOfType(target->layout, LLVMGetElementType(type));
}

bool type_is_aggregate(LLVMTypeRef type)
{
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    return kind == LLVMStructTypeKind || kind == LLVMArrayTypeKind || kind == LLVMVectorTypeKind;
}

bool type_is_real(LLVMTypeRef type)
{
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    return (kind >= LLVMHalfTypeKind && kind <= LLVMPPC_FP128TypeKind) ||
           kind == LLVMBFloatTypeKind;
}

LLVMValueRef constant_from_parts(LLVMTypeRef type, LLVMValueRef *parts)
{
    guint64 count = type_part_count(type);
    if (LLVMGetTypeKind(type) == LLVMStructTypeKind)
        return LLVMConstNamedStruct(type, parts, count);
    return LLVMGetTypeKind(type) == LLVMArrayTypeKind
               ? LLVMConstArray2(LLVMGetElementType(type), parts, count)
               : LLVMConstVector(parts, count);
}

char *constant_text(LLVMValueRef constant)
{
    if (LLVMIsAGlobalValue(constant)) /* LLVM would print its whole definition */
        return g_strconcat("ptr @", ir_name(constant), NULL);
    return ir_take_message(LLVMPrintValueToString(constant));
}
