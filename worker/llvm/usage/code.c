#include "worker/llvm/usage/code.h"

#include <string.h>

#include "worker/llvm/ir/bits.h"
#include "worker/llvm/ir/constants.h"
#include "worker/llvm/ir/walk.h"
#include "worker/llvm/scan/ir_structs.h"
#include "worker/llvm/scan/source.h"
#include "worker/llvm/usage/allocation.h"
#include "worker/llvm/usage/atomics.h"
#include "worker/llvm/usage/fields.h"
#include "worker/llvm/usage/library.h"

enum { MOST_ALTERNATIVES = 8 };

struct code_walk {
    struct recorder *recorder;
    struct tracer *tracer;
    struct scan *scan;
    LLVMValueRef function;
    LLVMMetadataRef location;
    struct site site; /* of `location` */
};

hash_id record_ir_use(struct recorder *recorder, const struct site *site, LLVMTypeRef type,
                      enum use_how how)
{
    const struct ir_struct *ir = ir_struct_of(recorder->scan, type);
    struct type_node *source = ir ? ir_struct_source(ir) : NULL;
    if (!ir || (ir->name && ir->sources && !source))
        return 0;
    hash_id subject =
        source ? identity_subject(recorder->scan->graph, source) : ir_struct_subject(ir);
    record_use(recorder, site, subject, how)->by_value |= site->global != 0;
    return subject;
}

static void touch_through(struct code_walk *walk, LLVMValueRef pointer, LLVMValueRef access,
                          const struct touch *touch)
{
    struct places places;
    trace_pointer(walk->tracer, pointer, access, &places);
    /* The optimiser merges `c ? s->a : s->b` into one load from either address. */
    LLVMOpcode opcode = ir_opcode(pointer);
    bool merged = (opcode == LLVMSelect || opcode == LLVMPHI) && walk->scan->optimized &&
                  LLVMGetNumOperands(pointer) <= MOST_ALTERNATIVES &&
                  !g_hash_table_contains(walk->tracer->bindings, pointer) &&
                  !(places.count && places.found[places.count - 1].origin == PLACE_ALIAS);
    for (int i = opcode == LLVMSelect; merged && i < LLVMGetNumOperands(pointer); i++) {
        trace_pointer(walk->tracer, LLVMGetOperand(pointer, i), NULL, &places);
        fields_record(walk->recorder, &places, touch);
    }
    if (!merged)
        fields_record(walk->recorder, &places, touch);
}

/* Whether a function knows no more than the scalar: its pointers lead to that, or to a wrapper of
 * it, as those of set_bit(), atomic_inc() and std::atomic<int>::load() do. */
static bool is_helper(const struct source_function *function, gint64 size)
{
    const struct type_node *signature = function ? function->type : NULL;
    bool takes_address = false;
    for (unsigned i = 1; signature && i < signature->member_count; i++) {
        const struct type_node *parameter = node_bare(signature->members[i].type);
        const struct type_node *target = node_pointee(signature->members[i].type);
        if (node_is_record(target) && (target->bit_size <= 0 || target->bit_size > size))
            return false;
        takes_address |= parameter && parameter->shape == SHAPE_POINTER &&
                         (target || signature->member_count <= 3);
    }
    return takes_address;
}

/* Without optimisation, an inlined helper still keeps the address in a variable of its own. */
static LLVMValueRef address_given(const struct scan *scan, LLVMValueRef pointer, gint64 size)
{
    LLVMValueRef given = pointer;
    for (int step = 0; !scan->optimized && step < MOST_ALTERNATIVES; step++) {
        bool unwraps = LLVMIsAGetElementPtrInst(pointer) &&
                       8 * LLVMABISizeOfType(scan->layout, LLVMGetGEPSourceElementType(pointer)) ==
                           (guint64)size;
        pointer = unwraps ? LLVMGetOperand(pointer, 0) : ir_forwarded(pointer);
        if (ir_opcode(pointer) == LLVMGetElementPtr || LLVMIsAGlobalVariable(pointer))
            given = pointer;
    }
    return given;
}

/* `set_bit(DIRTY, &page->flags)` is a write by the function in whose text it stands, though the
 * instruction is in an inlined helper. The helper itself only touches the wrapper, if any. */
static void touch_through_helpers(struct code_walk *walk, LLVMValueRef pointer, struct touch touch)
{
    struct site site = walk->site;
    LLVMMetadataRef location = walk->location;
    while (location && LLVMDILocationGetInlinedAt(location) && is_helper(site.function, touch.size))
        site = site_in_code(walk->scan, walk->function,
                            location = LLVMDILocationGetInlinedAt(location));
    touch.share = location == walk->location ? TOUCH_OWN : TOUCH_IN_HELPER;
    touch_through(walk, pointer, touch.instruction, &touch);
    if (touch.share == TOUCH_OWN)
        return;
    touch.site = &site;
    touch.share = TOUCH_BY_HELPER;
    touch_through(walk, address_given(walk->scan, pointer, touch.size), touch.instruction, &touch);
}

static struct touch scalar_touch(struct code_walk *walk, LLVMTypeRef type, enum access_kind kind,
                                 guint64 bits)
{
    gint64 size = MIN(LLVMStoreSizeOfType(walk->scan->layout, type), G_MAXINT32) * 8;
    return (struct touch){&walk->site,   kind, 0, size, in_memory_order(walk->scan, bits, size),
                          .scalar = type};
}

static void touch_scalar(struct code_walk *walk, LLVMValueRef instruction, LLVMValueRef pointer,
                         LLVMTypeRef type, enum access_kind kind, guint64 bits)
{
    struct touch touch = scalar_touch(walk, type, kind, bits);
    touch.instruction = instruction;
    if (ir_is_atomic(instruction) || LLVMGetVolatile(instruction))
        touch_through_helpers(walk, pointer, touch);
    else
        touch_through(walk, pointer, instruction, &touch);
}

static void touch_by_call(struct code_walk *walk, const struct called_access *access)
{
    struct touch touch = scalar_touch(walk, access->scalar, ACCESS_READ, ALL_BITS);
    touch.effect = &access->read;
    if (access->reads)
        touch_through_helpers(walk, access->pointer, touch);
    touch.kind = ACCESS_WRITE;
    touch.effect = &access->write;
    if (access->writes)
        touch_through_helpers(walk, access->pointer, touch);
}

static void take_address(struct code_walk *walk, const struct site *site,
                         const struct places *places, const struct type_node *wanted)
{
    struct touch touch = {site, ACCESS_ADDRESS, 0, UNKNOWN, ALL_BITS, .wanted = wanted};
    fields_record(walk->recorder, places, &touch);
    /* Nothing marks the address of a global's first field: it is the global's own. */
    touch.flags = ACCESS_IMPLIED;
    if (!wanted && LLVMIsAGlobalVariable(places->base) && !walk->scan->optimized)
        fields_record(walk->recorder, places, &touch);
}

/* `pointer` goes somewhere that is not followed; `wanted` is what it is expected to point to. */
static void escape(struct code_walk *walk, LLVMValueRef pointer, const struct type_node *wanted)
{
    bool computed = ir_opcode(pointer) == LLVMGetElementPtr || LLVMIsAGlobalVariable(pointer);
    if (!computed && !(wanted && walk->scan->optimized && !LLVMIsAConstant(pointer)))
        return;
    struct places places;
    trace_pointer(walk->tracer, pointer, NULL, &places);
    take_address(walk, &walk->site, &places, wanted);
}

static void note_allocation(struct code_walk *walk, LLVMValueRef value,
                            struct type_node *pointer_type)
{
    struct type_node *type = node_element(node_pointee(pointer_type));
    if (!node_is_record(type))
        return;
    struct site site = site_in_code(walk->scan, walk->function, LLVMInstructionGetDebugLoc(value));
    record_type_use(walk->recorder, &site, type, HOW_ALLOCATION);
    if (library_allocation(value) == ALLOCATES_ZEROS)
        record_access(walk->recorder, &site,
                      (struct access_record){identity_subject(walk->scan->graph, type),
                                             .kind = ACCESS_WRITE,
                                             .flags = ACCESS_WHOLE | ACCESS_IMPLIED});
}

static void visit_store(struct code_walk *walk, LLVMValueRef store)
{
    LLVMValueRef value = LLVMGetOperand(store, 0), pointer = LLVMGetOperand(store, 1);
    touch_scalar(walk, store, pointer, LLVMTypeOf(value), ACCESS_WRITE, bits_written(store));
    if (!ir_is_pointer(value) || LLVMIsAConstantPointerNull(value))
        return;
    struct type_node *slot = trace_scalar(walk->tracer, pointer, store);
    escape(walk, value, node_pointee(slot));
    if (library_allocation(value))
        note_allocation(walk, value, slot);
}

static void touch_bytes(struct code_walk *walk, LLVMValueRef pointer, enum access_kind kind,
                        gint64 size, unsigned flags, const struct bit_effect *effect)
{
    touch_through(walk, pointer, NULL,
                  &(struct touch){&walk->site, kind, flags, size, ALL_BITS, .effect = effect});
}

static void visit_transfer(struct code_walk *walk, LLVMValueRef call,
                           const struct transfer *transfer)
{
    long long bytes;
    bool sized = transfer->length &&
                 ir_constant(LLVMGetOperand(call, transfer->length - 1), &bytes) && bytes >= 0 &&
                 bytes <= G_MAXINT32;
    struct bit_effect written = {ALL_BITS, .operation = OPERATION_ASSIGN};
    if (library_fill(call, transfer, &written.value))
        written.flags = EFFECT_CONSTANT;
    for (size_t i = 0; i < G_N_ELEMENTS(transfer->arguments); i++) {
        const struct transferred *argument = &transfer->arguments[i];
        LLVMValueRef pointer =
            argument->position ? LLVMGetOperand(call, argument->position - 1) : NULL;
        if (pointer && ir_is_pointer(pointer))
            touch_bytes(walk, pointer, argument->kind, sized ? bytes * 8 : UNKNOWN,
                        transfer->is_copy ? 0 : ACCESS_IMPLIED,
                        argument->kind == ACCESS_WRITE ? &written : NULL);
    }
}

static void visit_call(struct code_walk *walk, LLVMValueRef call)
{
    const struct transfer *transfer = library_transfer(call);
    if (transfer)
        visit_transfer(walk, call, transfer);
    if ((transfer && transfer->is_copy) || library_only_annotates(call))
        return;
    struct called_access access;
    if (call_is_access(call, &access))
        touch_by_call(walk, &access);
    else
        access.pointer = NULL;
    for (unsigned i = 0, count = LLVMGetNumArgOperands(call); i < count; i++) {
        LLVMValueRef argument = LLVMGetOperand(call, i);
        if (!ir_is_pointer(argument) || argument == access.pointer)
            continue;
        LLVMTypeRef copied = ir_passed_by_value(call, i);
        struct type_node *parameter = copied ? NULL : call_signature_type(walk->scan, call, i + 1);
        if (copied)
            touch_bytes(walk, argument, ACCESS_READ,
                        MIN(LLVMABISizeOfType(walk->scan->layout, copied), G_MAXINT32) * 8, 0,
                        NULL);
        else
            escape(walk, argument, node_pointee(parameter));
        if (parameter && library_allocation(argument))
            note_allocation(walk, argument, parameter);
    }
}

static void visit_return(struct code_walk *walk, LLVMValueRef value)
{
    const struct source_function *source = source_function_of(walk->scan, walk->function);
    struct type_node *result =
        source && source->type && source->type->member_count ? source->type->members[0].type : NULL;
    escape(walk, value, node_pointee(result));
}

static void visit_alloca(struct code_walk *walk, LLVMValueRef alloca)
{
    const struct binding *binding = g_hash_table_lookup(walk->tracer->bindings, alloca);
    for (; binding; binding = binding->earlier) {
        if (!binding->in_memory || !node_is_record(node_element(binding->variable->type)))
            continue;
        struct site site = site_in_code(walk->scan, walk->function, binding->location);
        site.line = LLVMDIVariableGetLine(binding->variable->node);
        record_type_use(walk->recorder, &site, binding->variable->type, HOW_ALLOCATION);
        return;
    }
    /* A temporary has no location: it belongs to the code that first uses it. */
    LLVMMetadataRef location = NULL;
    LLVMTypeRef type = LLVMGetAllocatedType(alloca);
    for (LLVMUseRef use = ir_struct_of(walk->scan, type) ? LLVMGetFirstUse(alloca) : NULL; use;
         use = LLVMGetNextUse(use))
        if (LLVMInstructionGetDebugLoc(LLVMGetUser(use)))
            location = LLVMInstructionGetDebugLoc(LLVMGetUser(use));
    struct site site = site_in_code(walk->scan, walk->function, location);
    record_ir_use(walk->recorder, &site, type, HOW_ALLOCATION);
}

static void note_global(struct code_walk *walk, LLVMValueRef value)
{
    while (LLVMIsAConstantExpr(value))
        value = LLVMGetOperand(value, 0);
    if (!LLVMIsAGlobalVariable(value))
        return;
    const struct binding *binding = g_hash_table_lookup(walk->tracer->global_bindings, value);
    LLVMTypeRef type = LLVMGlobalGetValueType(value);
    if (binding)
        record_type_use(walk->recorder, &walk->site, binding->variable->type, HOW_GLOBAL);
    else if (!ir_is_local(value) || !walk->site.function)
        record_ir_use(walk->recorder, &walk->site, type, HOW_GLOBAL);
    if (LLVMIsDeclaration(value))
        record_use(walk->recorder, &walk->site, subject_of_symbol(ir_name(value)), HOW_GLOBAL);
}

static void visit_other(struct code_walk *walk, LLVMValueRef instruction, LLVMOpcode opcode)
{
    /* In optimised code these are as often the optimiser's own work as the programmer's. */
    bool artefact =
        walk->scan->optimized && (opcode == LLVMPHI || opcode == LLVMSelect || opcode == LLVMICmp);
    for (int i = 0, count = artefact ? 0 : LLVMGetNumOperands(instruction); i < count; i++)
        if (ir_is_pointer(LLVMGetOperand(instruction, i)))
            escape(walk, LLVMGetOperand(instruction, i), NULL);
}

static void visit_instruction(struct code_walk *walk, LLVMValueRef instruction)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    int count = LLVMGetNumOperands(instruction);
    LLVMValueRef first = count ? LLVMGetOperand(instruction, 0) : NULL;
    for (int i = 0; i < count; i++)
        note_global(walk, LLVMGetOperand(instruction, i));
    record_ir_use(walk->recorder, &walk->site, LLVMTypeOf(instruction), HOW_VALUE);
    if (opcode == LLVMLoad) {
        touch_scalar(walk, instruction, first, LLVMTypeOf(instruction), ACCESS_READ,
                     bits_read(instruction));
    } else if (opcode == LLVMStore) {
        visit_store(walk, instruction);
    } else if (opcode == LLVMAtomicRMW || opcode == LLVMAtomicCmpXchg) {
        LLVMValueRef value = LLVMGetOperand(instruction, count - 1);
        touch_scalar(walk, instruction, first, LLVMTypeOf(value), ACCESS_READ, ALL_BITS);
        touch_scalar(walk, instruction, first, LLVMTypeOf(value), ACCESS_WRITE, ALL_BITS);
        escape(walk, value, NULL);
    } else if (ir_is_call(opcode)) {
        visit_call(walk, instruction);
        allocation_of_call(walk->recorder, walk->tracer, walk->function, instruction);
    } else if (opcode == LLVMAlloca) {
        visit_alloca(walk, instruction);
    } else if (opcode == LLVMGetElementPtr) {
        const struct ir_struct *ir =
            ir_struct_of(walk->scan, LLVMGetGEPSourceElementType(instruction));
        if (ir && (!ir->name || !walk->scan->optimized))
            record_ir_use(walk->recorder, &walk->site, ir->type, ir->name ? HOW_ACCESS : HOW_VALUE);
    } else if (opcode == LLVMRet && first && ir_is_pointer(first)) {
        visit_return(walk, first);
    } else if (opcode != LLVMBitCast && opcode != LLVMAddrSpaceCast) {
        visit_other(walk, instruction, opcode);
    }
}

/* In optimised code `p = &s->f`, and passing `&s->f` to an inlined function, leave only a binding.
 */
static void visit_binding(struct code_walk *walk, const struct binding *binding)
{
    const struct type_node *wanted = node_pointee(binding->variable->type);
    if (binding->in_memory || binding->meaning->addend || binding->meaning->fragment_offset)
        return;
    if (library_allocation(binding->value))
        note_allocation(walk, binding->value, binding->variable->type);
    struct places places;
    trace_pointer(walk->tracer, binding->value, NULL, &places);
    int kept = 0;
    bool has_own = false, has_other_type = false;
    EACH_RECORD(const struct place, place, places.found, (size_t)places.count) {
        /* A variable that is bound later was made from this one, as by container_of(). */
        bool variable = place->origin == PLACE_VARIABLE;
        if (variable && (place->binding >= binding || (place->step == 0 && place->type == wanted)))
            continue;
        has_own |= variable && place->binding->variable->function == binding->variable->function;
        has_other_type |= place->offset || place->type != wanted;
        places.found[kept++] = *place;
    }
    places.count = kept;
    if (!has_other_type)
        return;
    LLVMMetadataRef location = has_own ? NULL : LLVMDILocationGetInlinedAt(binding->location);
    if (!location && LLVMIsAGetElementPtrInst(binding->value))
        location = LLVMInstructionGetDebugLoc(binding->value);
    struct site site =
        site_in_code(walk->scan, walk->function, location ? location : binding->location);
    take_address(walk, &site, &places, wanted);
}

void code_record(struct recorder *recorder, struct tracer *tracer, LLVMValueRef function,
                 struct binding *bindings, size_t count)
{
    struct scan *scan = recorder->scan;
    struct code_walk walk = {recorder, tracer, scan,
                             function, NULL,   site_in_code(scan, function, NULL)};
    tracer_enter(tracer, bindings, count);
    record_ir_use(recorder, &walk.site, LLVMGetReturnType(LLVMGlobalGetValueType(function)),
                  HOW_SIGNATURE);
    for (unsigned i = 0; i < LLVMCountParams(function); i++) {
        LLVMTypeRef copied = walk.site.function ? NULL : ir_passed_by_value(function, i);
        record_ir_use(recorder, &walk.site, copied ? copied : LLVMTypeOf(LLVMGetParam(function, i)),
                      HOW_SIGNATURE);
    }
    EACH_INSTRUCTION(instruction, function) {
        LLVMMetadataRef location = LLVMInstructionGetDebugLoc(instruction);
        if (location != walk.location)
            walk.site = site_in_code(scan, function, walk.location = location);
        visit_instruction(&walk, instruction);
    }
    EACH_RECORD(const struct binding, binding, bindings, count)
        visit_binding(&walk, binding);
}
