/* The walk over a module's definitions, which records what each calls and refers to. */
#include "worker/llvm/calls/calls.h"
#include "common/each.h"
#include "worker/llvm/calls/writer.h"
#include "worker/llvm/ir/walk.h"
#include "worker/llvm/usage/allocation.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

enum { DEEPEST_CONSTANT = 256 };

static void add_reference(struct call_writer *writer, guint32 target, enum referral kind,
                          LLVMMetadataRef location)
{
    struct reference_record reference = {writer->owner, writer->owner, target, kind, {0}};
    if (kind != REFERENCE_OTHER) {
        reference.author = author_at(writer, location);
        reference.point = point_at(writer, location);
    }
    pack_add(&writer->pack, CALLS_REFERENCES, &reference);
}

static void add_other_reference(struct call_writer *writer, LLVMValueRef global)
{
    if (has_entity(global) && g_hash_table_add(writer->referred, global))
        add_reference(writer, entity_of(writer, global), REFERENCE_OTHER, NULL);
}

/* Any word of assembly may be a symbol. */
static void add_assembly(struct call_writer *writer, const char *text, size_t length)
{
    if (!length || !g_hash_table_add(writer->written, ID_KEY(id_add_bytes(0, text, length))))
        return;
    g_autofree char *words = g_strndup(text, length);
    g_strcanon(words, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_", ' ');
    char *rest = NULL;
    for (char *word = strtok_r(words, " ", &rest); word; word = strtok_r(NULL, " ", &rest)) {
        hash_id id = id_of_text(word);
        if (!g_ascii_isdigit(*word) && g_hash_table_add(writer->written, ID_KEY(id)))
            pack_add(&writer->pack, CALLS_ASSEMBLY, &id);
    }
}

/* `computed` says that the value is part of a constant expression. */
static void visit_operand(struct call_writer *writer, LLVMValueRef value, bool computed, int depth)
{
    LLVMValueKind kind = LLVMGetValueKind(value);
    switch (kind) {
    case LLVMFunctionValueKind:
    case LLVMGlobalAliasValueKind:
    case LLVMGlobalIFuncValueKind:
        if (!function_behind(value) || !has_entity(value)) {
            add_other_reference(writer, value);
            return;
        }
        add_reference(writer, entity_of(writer, value), REFERENCE_ADDRESS, writer->location);
        if (computed)
            flow_into_pool(writer, value);
        return;
    case LLVMGlobalVariableValueKind:
        if (LLVMGetLinkage(value) != LLVMPrivateLinkage)
            add_other_reference(writer, value);
        else if (depth < DEEPEST_CONSTANT && g_hash_table_add(writer->referred, value))
            visit_operand(writer, LLVMGetInitializer(value), false, depth + 1);
        return;
    case LLVMBlockAddressValueKind:
        return;
    case LLVMConstantExprValueKind:
    case LLVMConstantStructValueKind:
    case LLVMConstantArrayValueKind:
    case LLVMConstantVectorValueKind:
        computed |= kind == LLVMConstantExprValueKind;
        for (int i = 0, count = LLVMGetNumOperands(value); i < count && depth < DEEPEST_CONSTANT;
             i++)
            visit_operand(writer, LLVMGetOperand(value, i), computed, depth + 1);
        return;
    case LLVMInlineAsmValueKind:
        if (g_hash_table_add(writer->written, value)) {
            size_t length;
            const char *text = LLVMGetInlineAsmAsmString(value, &length);
            add_assembly(writer, text, length);
        }
        return;
    default:
        if (ir_wraps_symbol(value))
            visit_operand(writer, LLVMGetOperand(value, 0), true, depth + 1);
    }
}

/* All that is left of a call that was inlined is the chain of places of its instructions. */
static void visit_inlined_calls(struct call_writer *writer, LLVMMetadataRef location)
{
    for (LLVMMetadataRef call;
         (call = LLVMDILocationGetInlinedAt(location)) && g_hash_table_add(writer->referred, call);
         location = call)
        add_reference(writer, author_at(writer, location), REFERENCE_INLINED_CALL, call);
}

static void visit_instruction(struct call_writer *writer, LLVMValueRef instruction)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    int count = LLVMGetNumOperands(instruction);
    LLVMValueRef callee = ir_is_call(opcode) ? LLVMGetCalledValue(instruction) : NULL;
    if (callee && function_behind(callee)) {
        count--; /* the callee is the last operand */
        if (has_entity(callee))
            add_reference(writer, entity_of(writer, callee),
                          call_is_returned_untyped(&writer->tracer, writer->definition, instruction)
                              ? REFERENCE_RETURNED_CALL
                              : REFERENCE_CALL,
                          writer->location);
    }
    for (int i = 0; i < count; i++)
        visit_operand(writer, LLVMGetOperand(instruction, i), false, 0);
    flows_of_instruction(writer, instruction, opcode);
}

static void enter_definition(struct call_writer *writer, LLVMValueRef definition)
{
    writer->definition = definition;
    writer->owner = has_entity(definition) ? entity_of(writer, definition) : 0;
    writer->location = NULL;
    g_hash_table_remove_all(writer->referred);
}

static void visit_function(struct call_writer *writer, LLVMValueRef function)
{
    enter_definition(writer, function);
    if (LLVMHasPersonalityFn(function))
        add_other_reference(writer, LLVMGetPersonalityFn(function));
    if (LLVMHasPrefixData(function))
        visit_operand(writer, LLVMGetPrefixData(function), true, 0);
    if (LLVMHasPrologueData(function))
        visit_operand(writer, LLVMGetPrologueData(function), true, 0);
    LLVMMetadataRef inlined_at = NULL;
    EACH_INSTRUCTION(instruction, function) {
        LLVMMetadataRef location = writer->location = LLVMInstructionGetDebugLoc(instruction);
        if (location && LLVMDILocationGetInlinedAt(location) != inlined_at) {
            inlined_at = LLVMDILocationGetInlinedAt(location);
            visit_inlined_calls(writer, location);
        }
        visit_instruction(writer, instruction);
    }
}

/* LLVM's lists of constructors and of used symbols. A constructor's entry also names the variable
 * that it is for, which that does not keep alive. */
static void flag_listed(struct call_writer *writer, const char *name, enum entity_flag flag)
{
    LLVMValueRef list = LLVMGetNamedGlobal(writer->scan->module, name);
    LLVMValueRef value = list ? LLVMGetInitializer(list) : NULL;
    for (int i = 0; value && i < LLVMGetNumOperands(value); i++) {
        LLVMValueRef entry = LLVMGetOperand(value, i);
        if (LLVMIsAConstantStruct(entry) && LLVMGetNumOperands(entry) > 1)
            entry = LLVMGetOperand(entry, 1);
        while (LLVMIsAConstantExpr(entry))
            entry = LLVMGetOperand(entry, 0);
        if (has_entity(entry))
            entity_flag(writer, entry, flag);
    }
}

static void visit_variables(struct call_writer *writer)
{
    EACH_GLOBAL(global, writer->scan->module) {
        if (LLVMIsDeclaration(global) || g_str_has_prefix(ir_name(global), "llvm."))
            continue;
        enter_definition(writer, global);
        if (has_entity(global))
            visit_operand(writer, LLVMGetInitializer(global), false, 0);
        if (!record_vtable(writer, global))
            flows_of_initializer(writer, global);
    }
    flag_listed(writer, "llvm.global_ctors", ENTITY_STARTUP);
    flag_listed(writer, "llvm.global_dtors", ENTITY_STARTUP);
    flag_listed(writer, "llvm.used", ENTITY_KEPT);
    flag_listed(writer, "llvm.compiler.used", ENTITY_KEPT);
}

static void visit_aliases(struct call_writer *writer)
{
    LLVMModuleRef module = writer->scan->module;
    for (LLVMValueRef alias = LLVMGetFirstGlobalAlias(module); alias;
         alias = LLVMGetNextGlobalAlias(alias)) {
        enter_definition(writer, alias);
        if (function_behind(alias))
            add_other_reference(writer, LLVMAliasGetAliasee(alias));
        else
            visit_operand(writer, LLVMAliasGetAliasee(alias), false, 0);
    }
    for (LLVMValueRef ifunc = LLVMGetFirstGlobalIFunc(module); ifunc;
         ifunc = LLVMGetNextGlobalIFunc(ifunc)) {
        enter_definition(writer, ifunc);
        add_other_reference(writer, LLVMGetGlobalIFuncResolver(ifunc));
    }
}

static void visit_functions(struct call_writer *writer)
{
    struct scan *scan = writer->scan;
    struct binding *bindings = (struct binding *)scan->bindings->data;
    size_t first = scan->global_binding_count;
    EACH_FUNCTION(function, scan->module) {
        size_t count = 0;
        while (first + count < scan->bindings->len && bindings[first + count].function == function)
            count++;
        if (!LLVMIsDeclaration(function) && has_entity(function)) {
            tracer_enter(&writer->tracer, count ? &bindings[first] : NULL, count);
            visit_function(writer, function);
        }
        first += count;
    }
}

static int compare_references(gconstpointer a, gconstpointer b)
{
    return memcmp(a, b, sizeof(struct reference_record));
}

GBytes *call_facts(struct scan *scan)
{
    struct call_writer writer = {scan, .pointer_bits = 8 * (gint64)LLVMPointerSize(scan->layout)};
    GHashTable **tables[] = {&writer.entities, &writer.cells,     &writer.files,
                             &writer.numbers,  &writer.written,   &writer.referred,
                             &writer.visited,  &writer.ir_structs};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        *tables[i] = id_table_new(NULL);
    tracer_init(&writer.tracer, scan);
    pack_builder_init(&writer.pack, &calls_shape);
    pack_add(&writer.pack, CALLS_FILES, &(hash_id){0});
    cell_of(&writer, (struct cell_record){.kind = CELL_UNKNOWN}, NULL);
    cell_of(&writer, (struct cell_record){.kind = CELL_POOL}, NULL);
    cell_of(&writer, (struct cell_record){.kind = CELL_ERASED}, NULL);

    size_t length;
    const char *assembly = LLVMGetModuleInlineAsm(scan->module, &length);
    add_assembly(&writer, assembly, length);
    record_classes(&writer);
    visit_variables(&writer);
    visit_aliases(&writer);
    visit_functions(&writer);

    tracer_clear(&writer.tracer);
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        g_hash_table_unref(*tables[i]);
    array_sort_unique(writer.pack.sections[CALLS_REFERENCES], compare_references);
    return pack_take(&writer.pack);
}
