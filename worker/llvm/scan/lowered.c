#include "worker/llvm/scan/lowered.h"

#include "model/symbols.h"
#include "worker/llvm/ir/walk.h"
#include "worker/llvm/scan/discover.h"

#define EACH_USE(use, value) \
    for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use))

static void note_pointee(struct lowering *lowering, LLVMValueRef value, struct type_node *type)
{
    if (node_is_record(type))
        g_hash_table_insert(lowering->pointees, value, type);
}

/* rustc describes no foreign function, but it describes the variables that are passed to one. */
static void find_pointees(struct lowering *lowering)
{
    EACH(const struct binding, binding, lowering->scan->bindings) {
        struct type_node *type = binding->variable->type;
        if (binding->meaning->addend || binding->meaning->fragment_offset)
            continue;
        note_pointee(lowering, binding->value,
                     binding->in_memory ? node_bare(type) : node_pointee(type));
        if (!binding->in_memory || !LLVMIsAAllocaInst(binding->value))
            continue;
        EACH_USE(use, binding->value)
        {
            LLVMValueRef user = LLVMGetUser(use);
            if (LLVMIsALoadInst(user))
                note_pointee(lowering, user, node_pointee(type));
            else if (LLVMIsAStoreInst(user) && LLVMGetOperand(user, 1) == binding->value &&
                     !LLVMIsAConstant(LLVMGetOperand(user, 0)))
                note_pointee(lowering, LLVMGetOperand(user, 0), node_pointee(type));
        }
    }
}

struct lowering lowering_of(struct scan *scan)
{
    struct lowering lowering = {scan, g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL)};
    if (scan->graph->is_rust)
        find_pointees(&lowering);
    return lowering;
}

void lowering_clear(struct lowering *lowering)
{
    g_hash_table_unref(lowering->nodes);
    g_hash_table_unref(lowering->pointees);
}

static struct type_node *new_node(const struct lowering *lowering, struct type_node node)
{
    return graph_keep(lowering->scan->graph, g_memdup2(&node, sizeof node));
}

static struct type_node *lower_value(struct lowering *lowering, LLVMTypeRef type, int depth);

static struct type_node *make_value(struct lowering *lowering, LLVMTypeRef type, int depth)
{
    struct type_graph *graph = lowering->scan->graph;
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    gint64 bits = LLVMTypeIsSized(type) && kind != LLVMScalableVectorTypeKind
                      ? bits_or_unknown(8 * LLVMABISizeOfType(lowering->scan->layout, type))
                      : UNKNOWN;
    if (kind == LLVMPointerTypeKind)
        return new_node(
            lowering,
            (struct type_node){.shape = SHAPE_POINTER, .tag = TAG_POINTER, .bit_size = bits});
    if (kind == LLVMArrayTypeKind && depth < DEEPEST_TYPE) {
        struct node_member *bound = GRAPH_NEW(graph, struct node_member, 1);
        bound->bit_size =
            LLVMGetArrayLength2(type) ? bits_or_unknown(LLVMGetArrayLength2(type)) : UNKNOWN;
        return new_node(
            lowering,
            (struct type_node){.shape = SHAPE_ARRAY,
                               .bit_size = bits,
                               .members = bound,
                               .member_count = 1,
                               .base = lower_value(lowering, LLVMGetElementType(type), depth + 1)});
    }
    struct type_node *node =
        new_node(lowering, (struct type_node){.shape = SHAPE_BASIC, .bit_size = bits});
    if (kind == LLVMStructTypeKind || kind == LLVMArrayTypeKind) {
        node->name =
            bits > 0 ? graph_keep(graph, g_strdup_printf("{%" G_GINT64_FORMAT " bytes}", bits / 8))
                     : "{...}";
        return node;
    }
    char *name = LLVMPrintTypeToString(type);
    node->name = g_string_chunk_insert_const(graph->strings, name);
    node->encoding = kind == LLVMIntegerTypeKind
                         ? ENCODED_SIGNED
                         : ENCODED_FLOAT; /* vectors share the registers of floats */
    LLVMDisposeMessage(name);
    return node;
}

static struct type_node *lower_value(struct lowering *lowering, LLVMTypeRef type, int depth)
{
    struct type_node *node = g_hash_table_lookup(lowering->nodes, type);
    if (!node && LLVMGetTypeKind(type) != LLVMVoidTypeKind)
        g_hash_table_insert(lowering->nodes, type, node = make_value(lowering, type, depth));
    return node;
}

/* NULL unless the use is that of a callee. */
static LLVMValueRef call_of(LLVMUseRef use)
{
    LLVMValueRef user = LLVMGetUser(use);
    return ir_is_call(ir_opcode(user)) && LLVMGetCalledValue(user) == LLVMGetUsedValue(use) ? user
                                                                                            : NULL;
}

/* The one with the fewest arguments, and of those the same whatever the order of the uses. */
static LLVMValueRef sparest_call(struct lowering *lowering, LLVMValueRef function)
{
    LLVMValueRef best = NULL;
    guint64 least = G_MAXUINT64;
    EACH_USE(use, function)
    {
        LLVMValueRef call = call_of(use);
        guint64 rank = 0;
        unsigned count = call ? LLVMGetNumArgOperands(call) : 0;
        for (unsigned i = 0; i < count; i++) {
            const struct type_node *passed =
                lower_value(lowering, LLVMTypeOf(LLVMGetOperand(call, i)), 0);
            rank = id_add_text(rank, passed ? passed->name : NULL);
        }
        rank = (guint64)count << 32 | (guint32)rank;
        if (call && rank < least) {
            best = call;
            least = rank;
        }
    }
    return best;
}

static struct type_node *passed_record(const struct lowering *lowering, LLVMValueRef function,
                                       unsigned parameter)
{
    struct type_node *first = NULL;
    EACH_USE(use, function)
    {
        LLVMValueRef call = call_of(use);
        struct type_node *record =
            call && parameter < LLVMGetNumArgOperands(call)
                ? g_hash_table_lookup(lowering->pointees, LLVMGetOperand(call, parameter))
                : NULL;
        if (record && (!first || g_strcmp0(record->qualified_name, first->qualified_name) < 0))
            first = record;
    }
    return first;
}

static struct type_node *lower_parameter(struct lowering *lowering, LLVMValueRef function,
                                         LLVMValueRef call, unsigned position, LLVMTypeRef type)
{
    LLVMTypeRef copied = LLVMGetTypeKind(type) == LLVMPointerTypeKind
                             ? ir_passed_by_value(call ? call : function, position)
                             : NULL;
    struct type_node *node = lower_value(lowering, copied ? copied : type, 0);
    bool is_traced = node && node->shape == SHAPE_POINTER &&
                     g_hash_table_size(lowering->pointees) && LLVMIsDeclaration(function);
    struct type_node *record = is_traced ? passed_record(lowering, function, position) : NULL;
    if (record) {
        node = new_node(lowering, *node);
        node->base = record;
    }
    return node;
}

static struct type_node *lower_function(struct lowering *lowering, LLVMValueRef function)
{
    LLVMTypeRef type = LLVMGlobalGetValueType(function);
    bool is_open = LLVMIsFunctionVarArg(type);
    LLVMValueRef call =
        is_open && LLVMIsDeclaration(function) ? sparest_call(lowering, function) : NULL;
    unsigned count = call ? LLVMGetNumArgOperands(call) : LLVMCountParamTypes(type);
    g_autofree LLVMTypeRef *declared = g_new(LLVMTypeRef, LLVMCountParamTypes(type));
    LLVMGetParamTypes(type, declared);
    /* As in debug info, a last part without a type stands for "...". */
    g_autofree struct node_member *parts = g_new0(struct node_member, count + 2);
    parts[0].type = lower_value(lowering, LLVMGetReturnType(type), 0);
    for (unsigned i = 0; i < count; i++)
        parts[i + 1].type = lower_parameter(
            lowering, function, call, i, call ? LLVMTypeOf(LLVMGetOperand(call, i)) : declared[i]);
    struct type_node made = {.shape = SHAPE_FUNCTION,
                             .encoding = MIN(LLVMGetFunctionCallConv(function), G_MAXUINT8),
                             .member_count = count + (is_open ? 2 : 1)};
    gpointer key = ID_KEY(id_add_bytes(made.encoding, parts, made.member_count * sizeof *parts));
    struct type_node *node = g_hash_table_lookup(lowering->nodes, key);
    if (!node) {
        made.members = graph_keep(lowering->scan->graph, g_steal_pointer(&parts));
        g_hash_table_insert(lowering->nodes, key, node = new_node(lowering, made));
    }
    return node;
}

struct type_node *lowered_type(struct lowering *lowering, LLVMValueRef global)
{
    return LLVMIsAFunction(global) ? lower_function(lowering, global)
                                   : lower_value(lowering, LLVMGlobalGetValueType(global), 0);
}

static unsigned function_flags(LLVMValueRef function)
{
    unsigned flags = SYMBOL_ONLY_ADDRESSED | SYMBOL_RESULT_UNUSED;
    EACH_USE(use, function)
    {
        LLVMValueRef call = call_of(use);
        if (call && LLVMGetFirstUse(call))
            return 0;
        flags = call ? SYMBOL_RESULT_UNUSED : flags;
    }
    return flags;
}

static unsigned variable_flags(LLVMValueRef address, int depth)
{
    unsigned flags = SYMBOL_ONLY_ADDRESSED;
    EACH_USE(use, address)
    {
        LLVMValueRef user = LLVMGetUser(use);
        LLVMOpcode opcode = ir_opcode(user);
        unsigned more = SYMBOL_ONLY_ADDRESSED;
        if (opcode == LLVMLoad)
            more = 0;
        else if (opcode == LLVMStore && LLVMGetOperand(user, 1) == address)
            more = SYMBOL_WRITTEN;
        else if (opcode == LLVMGetElementPtr && LLVMGetOperand(user, 0) == address &&
                 depth < DEEPEST_TYPE)
            more = variable_flags(user, depth + 1);
        if (more & SYMBOL_WRITTEN)
            return SYMBOL_WRITTEN;
        flags &= more;
    }
    return flags;
}

unsigned declaration_flags(LLVMValueRef global)
{
    return LLVMIsAFunction(global) ? function_flags(global) : variable_flags(global, 0);
}
