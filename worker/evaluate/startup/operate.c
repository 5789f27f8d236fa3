/* Instructions that only compute. LLVM folds the numbers; addresses are worked out here. */
#include "worker/evaluate/startup/machine.h"
#include "worker/llvm/ir/walk.h"

static bool is_arithmetic(LLVMOpcode opcode)
{
    return opcode >= LLVMAdd && opcode <= LLVMXor;
}

static LLVMValueRef compare_addresses(struct memory *memory, LLVMValueRef compare, struct address a,
                                      struct address b)
{
    const struct target_machine *target = &memory->target;
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(compare);
    LLVMTypeRef word = LLVMInt64TypeInContext(target->context);
    if (a.base == b.base) { /* the bias keeps an address just before its object below it */
        guint64 bias = a.base ? G_MAXINT64 / 2 : 0;
        return LLVMBuildICmp(target->folder, predicate, LLVMConstInt(word, bias + a.offset, false),
                             LLVMConstInt(word, bias + b.offset, false), "");
    }
    const struct address sides[] = {a, b};
    EACH_RECORD(const struct address, side, sides, 2)
        if (side->base ? LLVMGetLinkage(side->base) == LLVMExternalWeakLinkage : side->offset != 0)
            return NULL;
    bool decided = predicate == LLVMIntEQ || predicate == LLVMIntNE;
    return decided ? LLVMConstInt(LLVMTypeOf(compare), predicate == LLVMIntNE, false) : NULL;
}

/* NULL when the result depends on where the linker puts things. */
static LLVMValueRef on_addresses(struct memory *memory, LLVMValueRef instruction,
                                 LLVMValueRef *operands, struct address a, struct address b)
{
    const struct target_machine *target = &memory->target;
    LLVMTypeRef type = LLVMTypeOf(instruction);
    gint64 added = 0;
    if (type_is_aggregate(type))
        return NULL;
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMICmp:
        return compare_addresses(memory, instruction, a, b);
    case LLVMGetElementPtr:
        if (!gep_offset(target, instruction, operands, &added))
            return NULL;
        break;
    case LLVMAdd:
        if (a.base && b.base)
            return NULL;
        a.base = a.base ? a.base : b.base;
        added = b.offset;
        break;
    case LLVMSub:
        if (b.base && b.base != a.base)
            return NULL;
        a.base = b.base ? NULL : a.base;
        added = (gint64) - (guint64)b.offset;
        break;
    case LLVMPtrToInt:
    case LLVMIntToPtr:
    case LLVMAddrSpaceCast:
        if (a.base &&
            LLVMSizeOfTypeInBits(target->layout, type) <
                LLVMSizeOfTypeInBits(target->layout, LLVMTypeOf(a.base)) &&
            !ir_is_pointer(instruction))
            return NULL;
        break;
    default:
        return NULL;
    }
    a.offset = (gint64)((guint64)a.offset + added);
    return address_constant(target, a, type);
}

static LLVMValueRef shuffle_mask(const struct target_machine *target, LLVMValueRef shuffle)
{
    LLVMTypeRef lane = LLVMInt32TypeInContext(target->context);
    unsigned count = LLVMGetNumMaskElements(shuffle);
    g_autofree LLVMValueRef *lanes = g_new(LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        lanes[i] = LLVMConstInt(lane, MAX(LLVMGetMaskValue(shuffle, i), 0), false);
    return LLVMConstVector(lanes, count);
}

static LLVMValueRef on_members(LLVMBuilderRef folder, LLVMValueRef aggregate, LLVMValueRef inserted,
                               const unsigned *indices, unsigned count)
{
    if (!count)
        return inserted ? inserted : aggregate;
    LLVMValueRef member = on_members(folder, LLVMGetAggregateElement(aggregate, *indices), inserted,
                                     indices + 1, count - 1);
    return inserted ? LLVMBuildInsertValue(folder, aggregate, member, *indices, "") : member;
}

/* May give an instruction, where LLVM cannot fold. */
static LLVMValueRef fold(const struct target_machine *target, LLVMValueRef instruction,
                         LLVMValueRef *in)
{
    LLVMBuilderRef folder = target->folder;
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    if (LLVMIsACastInst(instruction))
        return LLVMBuildCast(folder, opcode, in[0], LLVMTypeOf(instruction), "");
    if (is_arithmetic(opcode))
        return LLVMBuildBinOp(folder, opcode, in[0], in[1], "");
    switch (opcode) {
    case LLVMFNeg:
        return LLVMBuildFNeg(folder, in[0], "");
    case LLVMICmp:
        return LLVMBuildICmp(folder, LLVMGetICmpPredicate(instruction), in[0], in[1], "");
    case LLVMFCmp:
        return LLVMBuildFCmp(folder, LLVMGetFCmpPredicate(instruction), in[0], in[1], "");
    case LLVMSelect:
        return LLVMBuildSelect(folder, in[0], in[1], in[2], "");
    case LLVMExtractElement:
        return LLVMBuildExtractElement(folder, in[0], in[1], "");
    case LLVMInsertElement:
        return LLVMBuildInsertElement(folder, in[0], in[1], in[2], "");
    case LLVMShuffleVector:
        return LLVMBuildShuffleVector(folder, in[0], in[1], shuffle_mask(target, instruction), "");
    case LLVMExtractValue:
    case LLVMInsertValue:
        return on_members(folder, in[0], in[1], LLVMGetIndices(instruction),
                          LLVMGetNumIndices(instruction));
    case LLVMFreeze:
        return in[0];
    default:
        return NULL;
    }
}

/* LLVM folds a bitcast that changes the number of lanes only with a data layout. */
static struct known_value reinterpret(const struct target_machine *target, LLVMValueRef constant,
                                      LLVMTypeRef type)
{
    g_autoptr(image) bytes = image_new(target, LLVMStoreSizeOfType(target->layout, type));
    if (!bytes)
        return BLOCKED("it depends on a vector that is too long");
    image_write(bytes, 0, constant);
    return image_read(bytes, 0, type);
}

static struct known_value compute(struct memory *memory, LLVMValueRef instruction,
                                  LLVMValueRef *operands)
{
    static const char linker_decides[] = "it depends on where the linker puts things";
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    if (opcode == LLVMBitCast)
        return reinterpret(&memory->target, operands[0], LLVMTypeOf(instruction));
    struct address a, b = {0};
    bool on_pair = opcode == LLVMICmp || is_arithmetic(opcode);
    bool numbers = LLVMIsAConstantInt(operands[0]) && (!on_pair || LLVMIsAConstantInt(operands[1]));
    bool addresses = !numbers &&
                     (on_pair || opcode == LLVMGetElementPtr || LLVMIsACastInst(instruction)) &&
                     memory_address(memory, operands[0], &a) &&
                     (!on_pair || memory_address(memory, operands[1], &b)) &&
                     (a.base || b.base || ir_is_pointer(operands[0]));
    LLVMValueRef result = addresses ? on_addresses(memory, instruction, operands, a, b)
                                    : fold(&memory->target, instruction, operands);
    if (result && LLVMIsAInstruction(result))
        LLVMDeleteInstruction(g_steal_pointer(&result));
    if (result && LLVMIsUndef(result) && !type_is_aggregate(LLVMTypeOf(result)))
        return BLOCKED("it depends on undefined behaviour, such as a division by zero");
    return result ? KNOWN(result) : BLOCKED(linker_decides);
}

static bool only_computes(LLVMValueRef instruction)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    return is_arithmetic(opcode) || LLVMIsACastInst(instruction) || LLVMIsACmpInst(instruction) ||
           (opcode >= LLVMExtractElement && opcode <= LLVMInsertValue) || opcode == LLVMSelect ||
           opcode == LLVMGetElementPtr || opcode == LLVMFNeg || opcode == LLVMFreeze;
}

bool operate(struct memory *memory, const struct call_frame *frame, LLVMValueRef instruction,
             struct known_value *result)
{
    if (!only_computes(instruction))
        return false;
    int count = LLVMGetNumOperands(instruction);
    g_autofree LLVMValueRef *operands = g_new0(LLVMValueRef, count + 3);
    const char *blocker = NULL;
    for (int i = 0; i < count; i++) {
        struct known_value operand = frame_value(frame, LLVMGetOperand(instruction, i));
        operands[i] = operand.constant;
        blocker = blocker ? blocker : operand.blocker;
    }
    if (LLVMIsASelectInst(instruction) && operands[0] && LLVMIsAConstantInt(operands[0])) {
        *result = frame_value(frame, LLVMGetOperand(instruction, LLVMIsNull(operands[0]) ? 2 : 1));
        return true;
    }
    *result = blocker ? BLOCKED(blocker) : compute(memory, instruction, operands);
    if (result->constant || LLVMIsACmpInst(instruction))
        return true;
    if (LLVMIsAGetElementPtrInst(instruction))
        result->within = memory_base(memory, frame_value(frame, LLVMGetOperand(instruction, 0)));
    for (int i = result->within != NULL; i < count; i++)
        memory_escape_value(memory, frame_value(frame, LLVMGetOperand(instruction, i)));
    return true;
}
