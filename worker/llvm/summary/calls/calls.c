/* What each definition calls and refers to. */
#include "worker/llvm/summary/calls/calls.h"

#include <string.h>

#include "model/module.h"
#include "worker/llvm/summary/accesses/allocation.h"
#include "worker/llvm/summary/calls/writer.h"

static void add_reference(struct call_writer *writer, guint32 target, enum reference_form form,
                          unsigned flags)
{
    struct reference_record reference = {writer->owner, writer->owner, target, form, flags, {0}};
    if (form != REFERENCE_OTHER) {
        reference.author = site_author(writer->recorder, &writer->site);
        reference.point = site_point(writer->recorder, &writer->site);
    }
    pack_add(&writer->calls, CALLS_REFERENCES, &reference);
}

static void add_other_reference(struct call_writer *writer, LLVMValueRef global)
{
    if (has_symbol(global) && g_hash_table_add(writer->referred, global))
        add_reference(writer, symbol_of(writer->recorder, global), REFERENCE_OTHER, 0);
}

/* Any word of assembly may be a symbol. */
#define WORD_BYTES G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"

static void add_words(struct call_writer *writer, const char *text, size_t length,
                      const char *bytes)
{
    g_autofree char *words = g_strcanon(g_strndup(text, length), bytes, ' ');
    g_autoptr(GString) plain = g_string_new(words);
    g_string_replace(plain, "$$", "$", 0); /* as a function's assembly writes it */
    char *rest = NULL;
    for (char *word = strtok_r(plain->str, " ", &rest); word; word = strtok_r(NULL, " ", &rest)) {
        hash_id id = id_of_text(word + (*word == '$'));
        if (!g_ascii_isdigit(*word))
            intern(writer, &writer->calls, CALLS_ASSEMBLY, id, &id);
    }
}

static void add_assembly(struct call_writer *writer, const char *text, size_t length)
{
    if (!length || !g_hash_table_add(writer->assembly, ID_KEY(id_add_bytes(0, text, length))))
        return;
    add_words(writer, text, length, WORD_BYTES);
    /* It may be part of a name, or the mark of a constant. */
    if (memchr(text, '$', length))
        add_words(writer, text, length, WORD_BYTES "$");
}

/* A function in a constant expression has become a number, unless that is a pointer to a method. */
static void take_address(struct call_writer *writer, LLVMValueRef function, bool is_computed)
{
    add_reference(writer, symbol_of(writer->recorder, function), REFERENCE_ADDRESS, 0);
    if (is_computed && !(writer->has_classes && g_str_has_prefix(ir_name(function), "_ZN")))
        let_escape(writer, function, false);
}

/* Private variables may form chains of any length, so this keeps a list of its own. */
static void visit_constant(struct call_writer *writer, LLVMValueRef constant)
{
    struct pending_constant {
        LLVMValueRef value;
        bool is_computed;
    } next = {constant, false};
    g_autoptr(GArray) pending = NULL;
    for (guint done = 0;; next = g_array_index(pending, struct pending_constant, done++)) {
        LLVMValueRef value = next.value;
        bool is_private =
            LLVMIsAGlobalVariable(value) && LLVMGetLinkage(value) == LLVMPrivateLinkage;
        if (function_behind(value) && has_symbol(value)) {
            take_address(writer, value, next.is_computed);
        } else if (LLVMIsAGlobalValue(value) && !is_private) {
            add_other_reference(writer, value);
        } else if (LLVMIsAConstant(value) && !LLVMIsABlockAddress(value) &&
                   (!is_private || g_hash_table_add(writer->referred, value))) {
            next.is_computed = !is_private && (next.is_computed || LLVMIsAConstantExpr(value));
            for (int i = 0; i < LLVMGetNumOperands(value); i++) {
                next.value = LLVMGetOperand(value, i);
                if (LLVMIsAGlobalValue(next.value) || LLVMGetNumOperands(next.value))
                    pending =
                        g_array_append_val(pending ?: ARRAY_OF(struct pending_constant), next);
            }
        }
        if (!pending || done == pending->len)
            return;
    }
}

/* An assignment of a struct becomes the same intrinsic as a call of memcpy(). But the call's place
 * is that of its name, which stands clear of all its arguments. */
static bool is_assignment(struct call_writer *writer, const struct statement *copy)
{
    struct scan *scan = writer->scan;
    LLVMValueRef call = copy->instruction;
    if (scan->graph->is_rust ||
        (copy->site.function && di_is_artificial(copy->site.function->node)) ||
        (copy->value && is_only_copied(copy->value) &&
         g_str_has_prefix(ir_name(copy->value), "__const.")) ||
        di_attachment(
            call, LLVMGetMDKindIDInContext(scan->context, "tbaa.struct", strlen("tbaa.struct"))))
        return true;
    if (!copy->site.function || scan->optimized)
        return false;
    for (unsigned i = 0; copy->location && i < 2; i++) {
        LLVMValueRef operand = LLVMGetOperand(call, i);
        const struct binding *binding =
            LLVMIsAAllocaInst(operand) ? tracer_binding(writer->tracer, operand) : NULL;
        if (LLVMIsAAllocaInst(operand) &&
            (!binding || (i == 0 && binding->location == copy->location)))
            return true;
        for (; LLVMIsAGetElementPtrInst(operand) || LLVMIsALoadInst(operand);
             operand = LLVMGetOperand(operand, 0)) {
            LLVMMetadataRef place = LLVMInstructionGetDebugLoc(operand);
            unsigned column = place && LLVMDILocationGetLine(place) == copy->site.line
                                  ? LLVMDILocationGetColumn(place)
                                  : 0;
            if (column && column != copy->site.column &&
                column < copy->site.column + strlen("memcpy("))
                return true;
        }
    }
    return !copy->location;
}

static void add_direct_call(struct call_writer *writer, const struct statement *call,
                            unsigned flags)
{
    LLVMValueRef callee = LLVMGetCalledValue(call->instruction);
    if (has_symbol(callee)) {
        bool is_returned =
            call_is_returned_untyped(writer->tracer, writer->summary->function, call->instruction);
        add_reference(writer, symbol_of(writer->recorder, callee), REFERENCE_CALL,
                      flags | (is_returned ? CALL_IS_RETURNED : 0));
        return;
    }
    gpointer symbol;
    if (!g_hash_table_lookup_extended(writer->intrinsics, callee, NULL, &symbol)) {
        g_autofree char *name = library_source_name(ir_name(callee));
        symbol = GUINT_TO_POINTER(name ? symbol_of_name(writer->recorder, name) + 1 : 0);
        g_hash_table_insert(writer->intrinsics, callee, symbol);
    }
    bool is_made_up =
        call->kind == STATEMENT_COPY ? is_assignment(writer, call) : writer->scan->graph->is_rust;
    if (symbol)
        add_reference(writer, GPOINTER_TO_UINT(symbol) - 1,
                      is_made_up ? REFERENCE_OTHER : REFERENCE_CALL, 0);
}

/* Code may compare a pointer as a number, or measure a distance, and never get it back. */
static bool keeps_number(LLVMValueRef number)
{
    for (LLVMUseRef use = LLVMGetFirstUse(number); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        if (ir_opcode(user) != LLVMICmp &&
            (ir_opcode(user) != LLVMSub || LLVMGetOperand(user, 1) != number))
            return true;
    }
    return false;
}

static bool is_compared_function(const struct statement *reference)
{
    return ir_opcode(reference->instruction) == LLVMICmp && function_behind(reference->value) &&
           has_symbol(reference->value);
}

static void visit_statement(struct call_writer *writer, const struct statement *statement)
{
    size_t length;
    switch (statement->kind) {
    case STATEMENT_LOAD:
        constrain_load(writer, statement);
        return;
    case STATEMENT_STORE:
    case STATEMENT_UPDATE:
        constrain_store(writer, statement);
        return;
    case STATEMENT_COPY:
        constrain_copy(writer, statement);
        add_direct_call(writer, statement, 0);
        return;
    case STATEMENT_CALL: {
        unsigned flags = constrain_call(writer, statement);
        if (function_behind(statement->value))
            add_direct_call(writer, statement, flags);
        return;
    }
    case STATEMENT_INLINED:
        add_reference(writer, symbol_of_source(writer->recorder, statement->inlined),
                      REFERENCE_INLINED_CALL, 0);
        return;
    case STATEMENT_RETURN:
        constrain_return(writer, statement->value);
        return;
    case STATEMENT_ADDRESS:
        if (ir_opcode(statement->instruction) == LLVMPtrToInt &&
            keeps_number(statement->instruction))
            let_escape(writer, statement->value, false);
        return;
    case STATEMENT_REFERENCE:
        if (is_compared_function(statement)) {
            add_reference(writer, symbol_of(writer->recorder, statement->value), REFERENCE_ADDRESS,
                          CALL_IS_COMPARED);
        } else if (!LLVMIsAInlineAsm(statement->value)) {
            visit_constant(writer, statement->value);
        } else {
            const char *text = LLVMGetInlineAsmAsmString(statement->value, &length);
            add_assembly(writer, text, length);
        }
        return;
    default:
        return;
    }
}

static void enter_definition(struct call_writer *writer, LLVMValueRef definition, struct site site)
{
    writer->owner = has_symbol(definition) ? symbol_of(writer->recorder, definition) : 0;
    writer->site = site;
    g_hash_table_remove_all(writer->referred);
}

void calls_record(struct call_writer *writer, const struct summary *summary)
{
    LLVMValueRef function = summary->function;
    writer->summary = summary;
    enter_definition(writer, function, site_in_code(writer->scan, function, NULL));
    if (LLVMHasPersonalityFn(function))
        add_other_reference(writer, LLVMGetPersonalityFn(function));
    if (LLVMHasPrefixData(function))
        visit_constant(writer, LLVMGetPrefixData(function));
    if (LLVMHasPrologueData(function))
        visit_constant(writer, LLVMGetPrologueData(function));
    constrain_parameters(writer, function);
    EACH(const struct statement, statement, summary->statements) {
        writer->site = statement->site;
        visit_statement(writer, statement);
    }
}

/* Also behind a cast, an offset, or the pair that points to a method. */
static void flag_within(struct call_writer *writer, LLVMValueRef constant, enum code_flag flag)
{
    while (LLVMIsAConstantExpr(constant) ||
           (LLVMIsAConstantStruct(constant) && LLVMGetNumOperands(constant)))
        constant = LLVMGetOperand(constant, 0);
    if (has_symbol(constant))
        symbol_record_of(writer->recorder, constant)->flags |= flag;
}

/* LLVM's lists of constructors and of used symbols. A constructor's entry also names the variable
 * that it is for, which that does not keep alive. */
static void flag_listed(struct call_writer *writer, const char *name, enum code_flag flag)
{
    LLVMValueRef list = LLVMGetNamedGlobal(writer->scan->module, name);
    LLVMValueRef value = list ? LLVMGetInitializer(list) : NULL;
    for (int i = 0; value && i < LLVMGetNumOperands(value); i++) {
        LLVMValueRef entry = LLVMGetOperand(value, i);
        if (LLVMIsAConstantStruct(entry) && LLVMGetNumOperands(entry) > 1)
            entry = LLVMGetOperand(entry, 1);
        flag_within(writer, entry, flag);
    }
}

static void visit_variables(struct call_writer *writer)
{
    EACH_GLOBAL(global, writer->scan->module) {
        if (LLVMIsDeclaration(global) || g_str_has_prefix(ir_name(global), "llvm."))
            continue;
        const struct binding *binding = tracer_binding(writer->tracer, global);
        struct site site = {.code = global};
        if (has_symbol(global))
            site =
                site_of_global(writer->recorder, global, binding ? binding->variable->node : NULL);
        enter_definition(writer, global, site);
        if (has_symbol(global))
            visit_constant(writer, LLVMGetInitializer(global));
        if (!record_vtable(writer, global) && !record_trait_vtable(writer, global))
            constrain_initializer(writer, global);
    }
    flag_listed(writer, "llvm.global_ctors", CODE_STARTUP);
    flag_listed(writer, "llvm.global_dtors", CODE_STARTUP);
    flag_listed(writer, "llvm.used", CODE_KEPT);
    flag_listed(writer, "llvm.compiler.used", CODE_KEPT);
    for (guint i = 0; i < writer->scan->template_values->len; i++) /* it may grow */
        flag_within(writer, writer->scan->template_values->pdata[i], CODE_TEMPLATE_ARGUMENT);
}

static void visit_aliases(struct call_writer *writer)
{
    LLVMModuleRef module = writer->scan->module;
    for (LLVMValueRef alias = LLVMGetFirstGlobalAlias(module); alias;
         alias = LLVMGetNextGlobalAlias(alias)) {
        enter_definition(writer, alias, (struct site){.code = alias});
        if (function_behind(alias))
            add_other_reference(writer, LLVMAliasGetAliasee(alias));
        else
            visit_constant(writer, LLVMAliasGetAliasee(alias));
    }
    for (LLVMValueRef ifunc = LLVMGetFirstGlobalIFunc(module); ifunc;
         ifunc = LLVMGetNextGlobalIFunc(ifunc)) {
        enter_definition(writer, ifunc, (struct site){.code = ifunc});
        add_other_reference(writer, LLVMGetGlobalIFuncResolver(ifunc));
        constrain_ifunc(writer, ifunc);
    }
}

#define TABLES_OF(writer)                                             \
    {&(writer)->interned,   &(writer)->contents, &(writer)->labels,   \
     &(writer)->ir_records, &(writer)->locals,   &(writer)->referred, \
     &(writer)->visited,    &(writer)->assembly, &(writer)->intrinsics}

struct call_writer *calls_start(struct recorder *recorder)
{
    struct scan *scan = recorder->scan;
    struct call_writer *writer = g_new(struct call_writer, 1);
    *writer = (struct call_writer){recorder, scan, &recorder->tracer,
                                   .searches = ARRAY_OF(struct callable_search),
                                   .pointer_bits = 8 * (gint64)LLVMPointerSize(scan->layout)};
    GHashTable **tables[] = TABLES_OF(writer);
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        *tables[i] = id_table_new(NULL);
    pack_builder_init(&writer->calls, &calls_shape);
    pack_builder_init(&writer->pointers, &pointers_shape);
    for (int kind = 0; kind < FIXED_TERMS; kind++)
        term_of(writer, (struct term_record){.kind = kind});

    size_t length;
    const char *assembly = LLVMGetModuleInlineAsm(scan->module, &length);
    add_assembly(writer, assembly, length);
    record_classes(writer);
    visit_variables(writer);
    visit_aliases(writer);
    return writer;
}

/* A vtable declares a function without its type. */
static void describe_functions(struct call_writer *writer)
{
    EACH_FUNCTION(function, writer->scan->module) {
        if (!has_symbol(function) || !g_hash_table_contains(writer->recorder->symbols, function) ||
            wraps_library(function))
            continue;
        bool is_typed =
            !LLVMIsDeclaration(function) ||
            (is_address_taken(function) && (LLVMCountParams(function) || !writer->has_classes));
        if (is_typed)
            symbol_record_of(writer->recorder, function)->signature =
                signature_of_function(writer, function);
    }
}

static int compare_references(gconstpointer left, gconstpointer right)
{
    const struct reference_record *a = left, *b = right;
    return a->owner != b->owner ? COMPARE(a->owner, b->owner) : memcmp(a, b, sizeof *a);
}

void calls_finish(struct call_writer *writer, GArray *packs)
{
    array_sort_unique(writer->calls.sections[CALLS_REFERENCES], compare_references);
    search_callables(writer);
    describe_functions(writer);
    FACT_BYTES(packs, FACTS_CALLS) = pack_take(&writer->calls);
    FACT_BYTES(packs, FACTS_POINTERS) = pack_take(&writer->pointers);
    GHashTable **tables[] = TABLES_OF(writer);
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        g_hash_table_unref(*tables[i]);
    g_array_unref(writer->searches);
    g_free(writer);
}
