/* From a value back to the cells that it may have been read from. */
#include "model/graph/members.h"
#include "worker/llvm/calls/writer.h"
#include "worker/llvm/ir/walk.h"

enum { MOST_VALUES = 512, MOST_USES_LOOKED_AT = 4 };

const struct binding *binding_of(const struct call_writer *writer, LLVMValueRef value)
{
    const struct tracer *tracer = &writer->tracer;
    return g_hash_table_lookup(
        LLVMIsAGlobalVariable(value) ? tracer->global_bindings : tracer->bindings, value);
}

bool is_data_address(LLVMValueRef value)
{
    LLVMValueKind kind = LLVMGetValueKind(value);
    if (kind != LLVMInstructionValueKind && kind != LLVMArgumentValueKind)
        return kind == LLVMGlobalVariableValueKind || kind == LLVMConstantPointerNullValueKind;
    LLVMOpcode opcode = ir_opcode(value);
    if (opcode == LLVMGetElementPtr || opcode == LLVMAlloca)
        return true;
    LLVMUseRef use = LLVMGetFirstUse(value);
    for (int i = 0; use && i < MOST_USES_LOOKED_AT; i++, use = LLVMGetNextUse(use))
        if (ir_opcode(LLVMGetUser(use)) == LLVMLoad)
            return true;
    return false;
}

static bool only_marks_lifetime(LLVMValueRef user)
{
    return LLVMIsAIntrinsicInst(user) &&
           g_str_has_prefix(ir_name(LLVMGetCalledValue(user)), "llvm.lifetime.");
}

static bool is_only_loaded_and_stored(LLVMValueRef alloca)
{
    for (LLVMUseRef use = LLVMGetFirstUse(alloca); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        LLVMOpcode opcode = ir_opcode(user);
        if (opcode == LLVMStore ? LLVMGetOperand(user, 0) == alloca
                                : opcode != LLVMLoad && !only_marks_lifetime(user))
            return false;
    }
    return true;
}

bool is_transparent(struct call_writer *writer, LLVMValueRef value)
{
    if (!LLVMIsAAllocaInst(value))
        return false;
    LLVMTypeKind kind = LLVMGetTypeKind(LLVMGetAllocatedType(value));
    const struct binding *binding = binding_of(writer, value);
    return (kind == LLVMPointerTypeKind || kind == LLVMIntegerTypeKind) &&
           (!binding || !binding->in_memory || holding_of(binding->variable->type) != HOLDS_DATA) &&
           is_only_loaded_and_stored(value);
}

/* One search. `name` is that of the nearest local variable that the value has passed through. */
struct source_search {
    struct call_writer *writer;
    struct cell_set *set;
    const char *name;
};

static void follow(struct source_search search, LLVMValueRef value, gint64 offset);

/* A value may be reached twice, through a loop or by two branches. */
static bool is_new(const struct source_search *search, LLVMValueRef value, gint64 offset)
{
    GHashTable *visited = search->writer->visited;
    if (g_hash_table_size(visited) < MOST_VALUES)
        return g_hash_table_add(visited, ID_KEY(id_add_number((guintptr)value, offset)));
    cell_set_add(search->set, UNKNOWN_CELL, NULL);
    return false;
}

static void follow_load(struct source_search search, LLVMValueRef load, gint64 offset)
{
    struct call_writer *writer = search.writer;
    LLVMValueRef pointer = LLVMGetOperand(load, 0);
    if (!is_transparent(writer, pointer)) {
        struct places places;
        trace_pointer(&writer->tracer, pointer, load, &places);
        if (!cells_at(writer, &places, offset, search.set))
            cell_set_add(search.set, UNKNOWN_CELL, NULL);
        return;
    }
    const struct binding *binding = binding_of(writer, pointer);
    if (binding && !search.name)
        search.name = di_text(binding->variable->node, DI_NAME);
    if (!is_new(&search, pointer, offset))
        return;
    if (binding && binding->in_memory)
        cell_set_note_type(search.set, binding->variable->type);
    for (LLVMUseRef use = LLVMGetFirstUse(pointer); use; use = LLVMGetNextUse(use))
        if (LLVMIsAStoreInst(LLVMGetUser(use)))
            follow(search, LLVMGetOperand(LLVMGetUser(use), 0), offset);
}

/* Unoptimised code describes a parameter by the variable that it is first stored in. */
static const struct binding *parameter_binding(struct call_writer *writer, LLVMValueRef argument)
{
    const struct binding *binding = binding_of(writer, argument);
    while (binding && binding->earlier)
        binding = binding->earlier;
    LLVMUseRef use = LLVMGetFirstUse(argument);
    if (binding || !use || LLVMGetNextUse(use) || !LLVMIsAStoreInst(LLVMGetUser(use)))
        return binding && !binding->in_memory ? binding : NULL;
    binding = binding_of(writer, LLVMGetOperand(LLVMGetUser(use), 1));
    return binding && binding->in_memory && binding->function ? binding : NULL;
}

static void follow_parameter(struct source_search search, LLVMValueRef argument)
{
    struct call_writer *writer = search.writer;
    struct cell_record cell = {
        .kind = CELL_PARAMETER, .entity = writer->owner, .holding = HOLDS_ANYTHING};
    while (LLVMGetParam(writer->definition, cell.index) != argument)
        cell.index++;
    const struct binding *binding = parameter_binding(writer, argument);
    struct type_node *type =
        binding ? scalar_at(binding->variable->type, binding->meaning->fragment_offset, NULL)
                : NULL;
    cell_set_add_declared(writer, search.set, cell, type,
                          binding ? di_text(binding->variable->node, DI_NAME) : NULL);
}

static void follow_result(struct source_search search, LLVMValueRef call, gint64 offset)
{
    struct call_writer *writer = search.writer;
    LLVMValueRef callee = LLVMGetCalledValue(call);
    struct cell_record cell = {.index = offset / writer->pointer_bits};
    if (LLVMIsAInlineAsm(callee)) {
        cell_set_add(search.set, UNKNOWN_CELL, NULL);
    } else if (!function_behind(callee)) {
        cell.kind = CELL_SITE_RESULT;
        cell.entity = number_of(writer, call);
        cell_set_add(search.set, cell_of(writer, cell, NULL), search.name);
    } else if (has_entity(callee) && !ir_call_allocates(call)) {
        struct type_node *type = call_signature_type(writer->scan, call, 0);
        cell.kind = CELL_RESULT;
        cell.entity = entity_of(writer, callee);
        cell_set_add_declared(writer, search.set, cell,
                              type && holding_of(type) == HOLDS_DATA ? type : NULL, NULL);
    }
}

/* Where the element that an extractvalue or insertvalue names starts, and how long it is. */
static gint64 element_start(struct call_writer *writer, LLVMValueRef instruction, gint64 *size)
{
    LLVMTargetDataRef layout = writer->scan->layout;
    LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(instruction, 0));
    gint64 start = 0;
    for (unsigned i = 0; i < LLVMGetNumIndices(instruction); i++) {
        unsigned index = LLVMGetIndices(instruction)[i];
        bool is_struct = LLVMGetTypeKind(type) == LLVMStructTypeKind;
        LLVMTypeRef inner =
            is_struct ? LLVMStructGetTypeAtIndex(type, index) : LLVMGetElementType(type);
        if (!LLVMTypeIsSized(type))
            break;
        *size = 8 * LLVMABISizeOfType(layout, inner);
        start += is_struct ? 8 * (gint64)LLVMOffsetOfElement(layout, type, index) : *size * index;
        type = inner;
    }
    return start;
}

static void follow_part(struct source_search search, LLVMValueRef value, LLVMOpcode opcode,
                        gint64 offset)
{
    gint64 size = search.writer->pointer_bits, start;
    long long lane = 0;
    if (opcode == LLVMExtractValue || opcode == LLVMInsertValue) {
        start = element_start(search.writer, value, &size);
    } else if (ir_constant(LLVMGetOperand(value, LLVMGetNumOperands(value) - 1), &lane)) {
        start = (guint16)lane * size;
    } else {
        cell_set_add(search.set, UNKNOWN_CELL, NULL);
        return;
    }
    if (opcode == LLVMExtractValue || opcode == LLVMExtractElement)
        follow(search, LLVMGetOperand(value, 0), offset + start);
    else if (offset >= start && offset < start + size)
        follow(search, LLVMGetOperand(value, 1), offset - start);
    else
        follow(search, LLVMGetOperand(value, 0), offset);
}

static void follow_shuffle(struct source_search search, LLVMValueRef shuffle, gint64 offset)
{
    gint64 size = search.writer->pointer_bits, lane = offset / size;
    int from = lane < LLVMGetNumMaskElements(shuffle) ? LLVMGetMaskValue(shuffle, lane) : -1;
    int width = LLVMGetVectorSize(LLVMTypeOf(LLVMGetOperand(shuffle, 0)));
    if (from >= 0)
        follow(search, LLVMGetOperand(shuffle, from < width ? 0 : 1), (from % width) * size);
}

static void follow_constant(struct source_search search, LLVMValueRef constant, gint64 offset)
{
    struct call_writer *writer = search.writer;
    if (function_behind(constant) && has_entity(constant)) {
        struct cell_record cell = {.kind = CELL_FUNCTION,
                                   .entity = entity_of(writer, constant),
                                   .holding = HOLDS_FUNCTIONS};
        cell_set_add(search.set, cell_of(writer, cell, NULL), search.name);
    } else if (LLVMIsAConstantVector(constant) || LLVMIsAConstantStruct(constant) ||
               LLVMIsAConstantArray(constant)) {
        if (offset / writer->pointer_bits < LLVMGetNumOperands(constant))
            follow(search, LLVMGetOperand(constant, offset / writer->pointer_bits), 0);
    }
}

static void follow(struct source_search search, LLVMValueRef value, gint64 offset)
{
    LLVMOpcode opcode = ir_opcode(value);
    const struct binding *binding =
        opcode == LLVMPHI || opcode == LLVMSelect ? binding_of(search.writer, value) : NULL;
    if (binding && !search.name)
        search.name = di_text(binding->variable->node, DI_NAME);

    switch (opcode) {
    case LLVMLoad:
    case LLVMAtomicRMW:
    case LLVMAtomicCmpXchg:
        follow_load(search, value, offset);
        return;
    case LLVMCall:
    case LLVMInvoke:
    case LLVMCallBr:
        follow_result(search, value, offset);
        return;
    case LLVMPHI:
    case LLVMSelect:
        if (is_new(&search, value, offset))
            for (int i = opcode == LLVMSelect; i < LLVMGetNumOperands(value); i++)
                follow(search, LLVMGetOperand(value, i), offset);
        return;
    case LLVMIntToPtr:
        search.set->has_data |= !LLVMIsAConstantInt(LLVMGetOperand(value, 0));
        G_GNUC_FALLTHROUGH;
    case LLVMPtrToInt:
    case LLVMBitCast:
    case LLVMAddrSpaceCast:
    case LLVMFreeze:
        if (is_new(&search, value, offset))
            follow(search, LLVMGetOperand(value, 0), offset);
        return;
    case LLVMExtractValue:
    case LLVMInsertValue:
    case LLVMExtractElement:
    case LLVMInsertElement:
        if (is_new(&search, value, offset))
            follow_part(search, value, opcode, offset);
        return;
    case LLVMShuffleVector:
        if (is_new(&search, value, offset))
            follow_shuffle(search, value, offset);
        return;
    case LLVMVAArg:
        cell_set_add(search.set, UNKNOWN_CELL, NULL);
        return;
    default:
        if (LLVMIsAArgument(value))
            follow_parameter(search, value);
        else if (!opcode)
            follow_constant(search, value, offset);
    }
}

void sources_of(struct call_writer *writer, LLVMValueRef value, gint64 offset, struct cell_set *set)
{
    follow((struct source_search){writer, set, NULL}, value, offset);
    if (g_hash_table_size(writer->visited))
        g_hash_table_remove_all(writer->visited);
}
