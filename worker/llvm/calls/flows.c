/* Where code and initialisers put pointers that may be functions. */
#include <string.h>

#include "common/each.h"
#include "model/graph/members.h"
#include "worker/llvm/calls/writer.h"
#include "worker/llvm/ir/walk.h"
#include "worker/llvm/usage/allocation.h"

enum { MOST_WORDS = 16, DEEPEST_INITIALIZER = 64 };

static void add_flow(struct call_writer *writer, guint32 from, guint32 to)
{
    struct flow_record flow = {from, to, {0}};
    if (from == to || (from <= ERASED_CELL && to <= ERASED_CELL))
        return;
    if (cell_at(writer, to)->kind == CELL_MEMBER)
        flow.point = point_at(writer, writer->location);
    if (g_hash_table_add(writer->written, ID_KEY(id_add_bytes(1, &flow, sizeof flow))))
        pack_add(&writer->pack, CALLS_FLOWS, &flow);
}

void flow_into_pool(struct call_writer *writer, LLVMValueRef function)
{
    struct cell_set sources;
    cell_set_init(&sources);
    sources_of(writer, function, 0, &sources);
    for (guint i = 0; i < sources.count; i++)
        add_flow(writer, sources.cells[i], POOL_CELL);
}

static void flow_into(struct call_writer *writer, const struct cell_set *sources, guint32 to)
{
    for (guint i = 0; i < sources->count; i++)
        add_flow(writer, sources->cells[i], to);
    if (sources->has_data && cell_at(writer, to)->holding == HOLDS_FUNCTIONS)
        add_flow(writer, POOL_CELL, to);
}

/* Without a cell the place is declared to hold data, so a function gets there only by a cast. */
static void flow_into_all(struct call_writer *writer, const struct cell_set *sources,
                          const struct cell_set *places)
{
    for (guint i = 0; i < places->count; i++)
        flow_into(writer, sources, places->cells[i]);
    for (guint i = 0; i < sources->count && !places->count; i++)
        if (places->has_data || cell_at(writer, sources->cells[i])->holding == HOLDS_FUNCTIONS)
            add_flow(writer, sources->cells[i], POOL_CELL);
}

/* Where an address leads that is of no cell. What it is declared to point to may still rule out a
 * pointer to a function. */
static guint32 unnamed_memory(const struct call_writer *writer, const struct places *places)
{
    guint32 cell = UNKNOWN_CELL;
    EACH_RECORD(const struct place, place, places->found, (size_t)places->count) {
        if (!place->type && !place->subject)
            continue;
        if (!place->type || node_is_record(place->type) ||
            place->type->bit_size != writer->pointer_bits ||
            holding_of(place->type) == HOLDS_FUNCTIONS)
            return UNKNOWN_CELL;
        cell = holding_of(place->type) == HOLDS_ANYTHING ? ERASED_CELL : MAX(cell, POOL_CELL);
    }
    return cell;
}

static bool has_function_member(const struct type_node *record)
{
    EACH_RECORD(const struct node_member, member, record->members, record->member_count)
        if (holding_of(member->type) == HOLDS_FUNCTIONS)
            return true;
    return false;
}

/* An offset that is computed may lead to any member. */
static void add_members_in_reach(struct call_writer *writer, const struct places *places,
                                 struct cell_set *cells)
{
    const struct place *outermost = places->count > 0 ? &places->found[places->count - 1] : NULL;
    struct type_node *record = outermost ? outermost->type : NULL;
    if (!record || !node_is_record(record) || !outermost->indexed || !has_function_member(record))
        return;
    struct places whole = {{{PLACE_BASE, record, .offset = 0}}, 1, places->base, false, 0};
    for (gint64 word = 0; word < MIN(record->bit_size / writer->pointer_bits, MOST_WORDS_COPIED);
         word++)
        cells_at(writer, &whole, word * writer->pointer_bits, cells);
}

static void store_at(struct call_writer *writer, const struct cell_set *sources,
                     const struct places *places, gint64 offset)
{
    struct cell_set cells;
    cell_set_init(&cells);
    if (!cells_at(writer, places, offset, &cells)) {
        add_members_in_reach(writer, places, &cells);
        cell_set_add(&cells, unnamed_memory(writer, places), NULL);
    }
    flow_into_all(writer, sources, &cells);
}

/* How many words of a value may be pointers to functions. */
static int pointer_words(struct call_writer *writer, LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    switch (LLVMGetTypeKind(type)) {
    case LLVMPointerTypeKind:
        return is_data_address(value) ? 0 : 1;
    case LLVMVectorTypeKind:
        if (LLVMGetTypeKind(LLVMGetElementType(type)) != LLVMPointerTypeKind)
            return 0;
        G_GNUC_FALLTHROUGH;
    case LLVMStructTypeKind:
    case LLVMArrayTypeKind:
        if (!LLVMTypeIsSized(type))
            return 0;
        return MIN(8 * LLVMABISizeOfType(writer->scan->layout, type) / writer->pointer_bits,
                   MOST_WORDS);
    default:
        return 0;
    }
}

/* Atomic operations, and copies that the optimiser has made, move a pointer as a number. */
static bool carries_pointer(struct call_writer *writer, LLVMValueRef value)
{
    LLVMOpcode opcode = ir_opcode(value);
    LLVMTypeRef type = LLVMTypeOf(value);
    return (opcode == LLVMLoad || opcode == LLVMPtrToInt) &&
           LLVMGetTypeKind(type) == LLVMIntegerTypeKind &&
           LLVMGetIntTypeWidth(type) == writer->pointer_bits;
}

static bool find_sources(struct call_writer *writer, LLVMValueRef value, int word,
                         struct cell_set *sources)
{
    cell_set_init(sources);
    sources_of(writer, value, word * writer->pointer_bits, sources);
    return sources->count || sources->has_data;
}

/* Pairs the cells of two objects, word by word. A table that is filled from memory of no known type
 * may get anything. */
static void flow_between(struct call_writer *writer, const struct places *from,
                         const struct places *to, gint64 bits)
{
    gint64 words = MIN(bits / writer->pointer_bits, MOST_WORDS_COPIED);
    for (gint64 offset = 0; offset < words * writer->pointer_bits; offset += writer->pointer_bits) {
        struct cell_set sources, cells;
        cell_set_init(&sources);
        cell_set_init(&cells);
        bool from_known = cells_at(writer, from, offset, &sources);
        bool to_known = cells_at(writer, to, offset, &cells);
        if (!from_known && !to_known)
            return;
        bool to_variable = cells.count && cell_at(writer, cells.cells[0])->kind != CELL_MEMBER;
        if (!from_known && (words == 1 || to_variable))
            cell_set_add(&sources, UNKNOWN_CELL, NULL);
        if (!to_known && words == 1)
            cell_set_add(&cells, unnamed_memory(writer, to), NULL);
        if (cells.count || words == 1)
            flow_into_all(writer, &sources, &cells);
    }
}

/* C programs view one struct as another that starts alike. Optimised code needs none of this, since
 * there both variables describe the same value. */
static void visit_cast(struct call_writer *writer, LLVMValueRef pointer, struct type_node *type)
{
    struct type_node *record = node_pointee(type);
    if (writer->scan->optimized || !node_is_record(record) || !has_function_member(record))
        return;
    struct places original, cast = {{{PLACE_BASE, record, .offset = 0}}, 1, pointer, false, 0};
    trace_pointer(&writer->tracer, pointer, NULL, &original);
    EACH_RECORD(const struct place, place, original.found, (size_t)original.count)
        if (place->type && holds_at(place->type, place->offset, record, 0))
            return;
    for (gint64 offset = 0;
         offset < MIN(record->bit_size, MOST_WORDS_COPIED * writer->pointer_bits);
         offset += writer->pointer_bits) {
        struct cell_set one, other;
        cell_set_init(&one);
        cell_set_init(&other);
        if (!cells_at(writer, &original, offset, &one) || !cells_at(writer, &cast, offset, &other))
            return;
        for (guint i = 0; i < one.count; i++)
            for (guint j = 0; j < other.count; j++) {
                add_flow(writer, one.cells[i], other.cells[j]);
                add_flow(writer, other.cells[j], one.cells[i]);
            }
    }
}

static bool is_pointer_variable(struct call_writer *writer, LLVMValueRef address)
{
    const struct binding *binding = LLVMIsAAllocaInst(address) || LLVMIsAGlobalVariable(address)
                                        ? binding_of(writer, address)
                                        : NULL;
    return binding && binding->in_memory && binding->variable->type &&
           !node_is_record(node_element(binding->variable->type)) &&
           holding_of(binding->variable->type) != HOLDS_DATA;
}

/* Whoever gets the address of a function pointer, as a `type`, may fill it as a `void *`. */
static void visit_escape(struct call_writer *writer, LLVMValueRef pointer, struct type_node *type)
{
    struct type_node *pointee = node_pointee(type);
    bool is_erased =
        pointee && pointee->shape == SHAPE_POINTER && holding_of(pointee) == HOLDS_ANYTHING;
    bool may_be_erased = is_erased || (ir_opcode(pointer) == LLVMGetElementPtr && !pointee &&
                                       !writer->scan->optimized);
    bool is_slot =
        pointee && pointee->shape == SHAPE_POINTER && holding_of(pointee) == HOLDS_FUNCTIONS;
    if (!may_be_erased && !is_slot && (pointee || !is_pointer_variable(writer, pointer)))
        return;
    struct places places;
    struct cell_set cells;
    cell_set_init(&cells);
    trace_pointer(&writer->tracer, pointer, NULL, &places);
    cells_at(writer, &places, 0, &cells);
    for (guint i = 0; i < cells.count; i++) {
        add_flow(writer, ERASED_CELL, cells.cells[i]);
        if (is_erased || (!is_slot && cell_at(writer, cells.cells[i])->kind != CELL_MEMBER))
            add_flow(writer, POOL_CELL, cells.cells[i]);
    }
}

static void visit_store(struct call_writer *writer, LLVMValueRef store, LLVMValueRef pointer,
                        LLVMValueRef value)
{
    const struct binding *binding = LLVMIsAAllocaInst(pointer) ? binding_of(writer, pointer) : NULL;
    if (binding && ir_is_pointer(value) && !LLVMIsAArgument(value)) {
        visit_cast(writer, value, binding->variable->type);
        visit_escape(writer, value, binding->variable->type);
    }
    int words = carries_pointer(writer, value) ? 1 : pointer_words(writer, value);
    if (!words || is_transparent(writer, pointer))
        return;
    struct places places;
    bool traced = false;
    for (int word = 0; word < words; word++) {
        struct cell_set sources;
        if (!find_sources(writer, value, word, &sources))
            continue;
        if (!traced)
            trace_pointer(&writer->tracer, pointer, store, &places);
        traced = true;
        store_at(writer, &sources, &places, word * writer->pointer_bits);
    }
}

static void store_constant(struct call_writer *writer, const struct places *places,
                           LLVMValueRef constant, gint64 offset, int depth)
{
    LLVMTargetDataRef layout = writer->scan->layout;
    LLVMTypeRef type = LLVMTypeOf(constant);
    bool is_struct = LLVMIsAConstantStruct(constant);
    struct cell_set sources;
    if (!is_struct && !LLVMIsAConstantArray(constant)) {
        if (LLVMIsAGlobalVariable(constant))
            visit_escape(writer, constant, NULL);
        if (find_sources(writer, constant, 0, &sources))
            store_at(writer, &sources, places, offset);
        return;
    }
    for (int i = 0; i < LLVMGetNumOperands(constant) && depth < DEEPEST_INITIALIZER; i++) {
        gint64 start = is_struct ? LLVMOffsetOfElement(layout, type, i)
                                 : i * LLVMABISizeOfType(layout, LLVMGetElementType(type));
        store_constant(writer, places, LLVMGetOperand(constant, i), offset + 8 * start, depth + 1);
    }
}

/* Clang initialises a local variable by copying such a constant, whose own type says little. */
static bool is_only_copied(LLVMValueRef value)
{
    if (!LLVMIsAGlobalVariable(value) || LLVMGetLinkage(value) != LLVMPrivateLinkage)
        return false;
    for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use))
        if (!LLVMIsAMemCpyInst(LLVMGetUser(use)))
            return false;
    return true;
}

/* A module that only declares a pointer does not know what it points to. */
static void join_behind(struct call_writer *writer, LLVMValueRef global)
{
    const struct binding *binding = binding_of(writer, global);
    struct type_node *record =
        binding && !ir_is_local(global) ? node_pointee(binding->variable->type) : NULL;
    if (!record || !node_is_record(record) || !has_entity(global))
        return;
    struct places places = {{{PLACE_BASE, record, .offset = 0}}, 1, global, false, 0};
    for (guint32 word = 0; word < MIN(record->bit_size / writer->pointer_bits, MOST_WORDS_COPIED);
         word++) {
        struct cell_set cells;
        cell_set_init(&cells);
        cells_at(writer, &places, word * writer->pointer_bits, &cells);
        for (guint i = 0; i < cells.count; i++) {
            struct cell_record behind = {.kind = CELL_BEHIND,
                                         .entity = entity_of(writer, global),
                                         .index = word,
                                         .holding = cell_at(writer, cells.cells[i])->holding};
            guint32 cell = cell_of(writer, behind, cells.names[i]);
            add_flow(writer, cell, cells.cells[i]);
            add_flow(writer, cells.cells[i], cell);
        }
    }
}

void flows_of_initializer(struct call_writer *writer, LLVMValueRef global)
{
    join_behind(writer, global);
    LLVMValueRef value = LLVMGetInitializer(global);
    if ((!LLVMGetNumOperands(value) && !function_behind(value)) || is_only_copied(global))
        return;
    struct places places;
    trace_pointer(&writer->tracer, global, NULL, &places);
    store_constant(writer, &places, value, 0, 0);
}

static void visit_copy(struct call_writer *writer, LLVMValueRef call)
{
    LLVMValueRef source = LLVMGetOperand(call, 1);
    struct places from, to;
    long long bytes = 2 * writer->pointer_bits / 8;
    trace_pointer(&writer->tracer, LLVMGetOperand(call, 0), NULL, &to);
    if (is_only_copied(source)) {
        store_constant(writer, &to, LLVMGetInitializer(source), 0, 0);
        return;
    }
    trace_pointer(&writer->tracer, source, NULL, &from);
    ir_constant(LLVMGetOperand(call, 2), &bytes);
    const struct place *a = &from.found[0], *b = &to.found[0];
    bool same_type = from.count && to.count && node_is_record(a->type) && a->type == b->type &&
                     a->offset == b->offset;
    if (!same_type)
        flow_between(writer, &from, &to, 8 * (gint64)(guint32)bytes);
}

/* It may keep the value, or put it where another operand points, as an atomic exchange does. */
static void give_to_assembly(struct call_writer *writer, LLVMValueRef call,
                             const struct cell_set *sources)
{
    flow_into(writer, sources, POOL_CELL);
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
        if (!LLVMGetCallSiteEnumAttribute(
                call, i + 1, LLVMGetEnumAttributeKindForName("elementtype", strlen("elementtype"))))
            continue;
        struct places places;
        struct cell_set cells;
        cell_set_init(&cells);
        trace_pointer(&writer->tracer, LLVMGetOperand(call, i), NULL, &places);
        cells_at(writer, &places, 0, &cells);
        flow_into_all(writer, sources, &cells);
    }
}

static void visit_argument(struct call_writer *writer, LLVMValueRef call, unsigned position)
{
    LLVMValueRef argument = LLVMGetOperand(call, position), callee = LLVMGetCalledValue(call);
    bool direct = function_behind(callee);
    struct type_node *type = direct ? call_signature_type(writer->scan, call, position + 1) : NULL;
    if (ir_is_pointer(argument)) {
        visit_escape(writer, argument, type);
        visit_cast(writer, argument, type);
    }
    if (node_is_record(node_pointee(type)) && !LLVMIsAFunction(argument))
        return;

    for (int word = 0, words = pointer_words(writer, argument); word < words; word++) {
        struct cell_set sources;
        if (!find_sources(writer, argument, word, &sources))
            continue;
        struct cell_record cell = {.kind = direct ? CELL_PARAMETER : CELL_SITE_ARGUMENT,
                                   .index = position};
        if (type && holding_of(type) == HOLDS_FUNCTIONS)
            cell.holding = HOLDS_FUNCTIONS;
        if (!sources.count && !cell.holding)
            continue;
        if (LLVMIsAInlineAsm(callee)) {
            give_to_assembly(writer, call, &sources);
        } else if (position >= LLVMCountParamTypes(LLVMGetCalledFunctionType(call))) {
            flow_into(writer, &sources, POOL_CELL);
        } else {
            cell.entity = direct ? entity_of(writer, callee) : number_of(writer, call);
            flow_into(writer, &sources, cell_of(writer, cell, NULL));
        }
    }
}

static void add_sites(struct call_writer *writer, LLVMValueRef call)
{
    struct site_record site = {
        .is_returned = call_is_returned_untyped(&writer->tracer, writer->definition, call),
        .owner = writer->owner,
        .author = author_at(writer, writer->location),
        .number = number_of(writer, call),
        .signature = signature_of(LLVMGetCalledFunctionType(call)),
        .point = point_at(writer, writer->location),
    };
    if (describe_virtual_call(writer, call, &site)) {
        pack_add(&writer->pack, CALLS_SITES, &site);
        return;
    }
    struct cell_set sources;
    find_sources(writer, LLVMGetCalledValue(call), 0, &sources);
    site.parameters = sources.parameters;
    site.is_declared = sources.has_parameters;
    if (sources.has_data || !sources.count)
        cell_set_add(&sources, POOL_CELL, NULL);
    for (guint i = 0; i < sources.count; i++) {
        site.cell = sources.cells[i];
        site.via = pack_add_text(&writer->pack, sources.names[i]);
        pack_add(&writer->pack, CALLS_SITES, &site);
    }
}

static bool copies_memory(LLVMValueRef call, LLVMValueRef callee)
{
    if (LLVMIsAMemCpyInst(call) || LLVMIsAMemMoveInst(call))
        return true;
    const char *name = ir_name(callee);
    return name[0] == 'm' && (g_str_equal(name, "memcpy") || g_str_equal(name, "memmove")) &&
           LLVMGetNumArgOperands(call) == 3;
}

static void visit_call(struct call_writer *writer, LLVMValueRef call)
{
    LLVMValueRef callee = LLVMGetCalledValue(call);
    bool direct = function_behind(callee);
    if (direct && copies_memory(call, callee)) {
        visit_copy(writer, call);
        return;
    }
    if (direct && !has_entity(callee))
        return;
    if (!direct && !LLVMIsAInlineAsm(callee))
        add_sites(writer, call);
    for (unsigned i = 0, count = LLVMGetNumArgOperands(call); i < count; i++)
        if (LLVMGetTypeKind(LLVMTypeOf(LLVMGetOperand(call, i))) != LLVMIntegerTypeKind)
            visit_argument(writer, call, i);
}

static void visit_return(struct call_writer *writer, LLVMValueRef value)
{
    const struct source_function *source = source_function_of(writer->scan, writer->definition);
    struct type_node *type =
        source && source->type && source->type->member_count ? source->type->members[0].type : NULL;
    if (node_is_record(node_pointee(type)) && !LLVMIsAFunction(value))
        return;
    for (int word = 0, words = pointer_words(writer, value); word < words; word++) {
        struct cell_set sources, result;
        if (!find_sources(writer, value, word, &sources))
            continue;
        struct cell_record cell = {
            .kind = CELL_RESULT, .entity = writer->owner, .index = word, .holding = HOLDS_ANYTHING};
        cell_set_init(&result);
        cell_set_add_declared(writer, &result, cell,
                              type ? scalar_at(type, word * writer->pointer_bits, NULL) : NULL,
                              NULL);
        flow_into_all(writer, &sources, &result);
    }
}

void flows_of_instruction(struct call_writer *writer, LLVMValueRef instruction, LLVMOpcode opcode)
{
    struct cell_set sources;
    switch (opcode) {
    case LLVMStore:
        visit_store(writer, instruction, LLVMGetOperand(instruction, 1),
                    LLVMGetOperand(instruction, 0));
        return;
    case LLVMAtomicRMW:
    case LLVMAtomicCmpXchg:
        visit_store(writer, instruction, LLVMGetOperand(instruction, 0),
                    LLVMGetOperand(instruction, LLVMGetNumOperands(instruction) - 1));
        return;
    case LLVMCall:
    case LLVMInvoke:
    case LLVMCallBr:
        visit_call(writer, instruction);
        return;
    case LLVMRet:
        if (LLVMGetNumOperands(instruction))
            visit_return(writer, LLVMGetOperand(instruction, 0));
        return;
    case LLVMPtrToInt:
        if (!is_data_address(LLVMGetOperand(instruction, 0)) &&
            find_sources(writer, LLVMGetOperand(instruction, 0), 0, &sources))
            flow_into(writer, &sources, POOL_CELL);
        return;
    default:
        return;
    }
}
