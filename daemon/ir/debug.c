#include "daemon/ir/debug.h"

#include <string.h>

#include "daemon/ir/context.h"
#include "daemon/ir/operands.h"
#include "daemon/ir/walk.h"

#define AT(position) ((position) + 1) /* so that 0 means "no such part" */
#define SCOPED [DI_FILE] = AT(0), [DI_SCOPE] = AT(1)
#define NAMED_TYPE SCOPED, [DI_NAME] = AT(2)
#define VARIABLE [DI_SCOPE] = AT(0), [DI_NAME] = AT(1), [DI_FILE] = AT(2), [DI_TYPE] = AT(3)

static const guint8 positions[][DI_PARTS] = {
    [LLVMDIBasicTypeMetadataKind] = {NAMED_TYPE},
    [LLVMDIDerivedTypeMetadataKind] = {NAMED_TYPE, [DI_TYPE] = AT(5), [DI_EXTRA] = AT(6)},
    [LLVMDICompositeTypeMetadataKind] = {NAMED_TYPE, [DI_TYPE] = AT(5), [DI_ELEMENTS] = AT(6),
                                         [DI_VTABLE_HOLDER] = AT(7),
                                         [DI_TEMPLATE_PARAMETERS] = AT(8), [DI_IDENTIFIER] = AT(9),
                                         [DI_DISCRIMINATOR] = AT(10)},
    [LLVMDISubroutineTypeMetadataKind] = {[DI_ELEMENTS] = AT(5)},
    [LLVMDISubprogramMetadataKind] = {NAMED_TYPE, [DI_LINKAGE_NAME] = AT(3), [DI_TYPE] = AT(4),
                                      [DI_UNIT] = AT(5), [DI_DECLARATION] = AT(6),
                                      [DI_RETAINED] = AT(7), [DI_VTABLE_HOLDER] = AT(8),
                                      [DI_TEMPLATE_PARAMETERS] = AT(9)},
    [LLVMDICompileUnitMetadataKind] = {[DI_FILE] = AT(0),
                                       [DI_PRODUCER] = AT(1),
                                       [DI_ENUMS] = AT(4),
                                       [DI_RETAINED] = AT(5),
                                       [DI_GLOBALS] = AT(6),
                                       [DI_IMPORTS] = AT(7)},
    [LLVMDILocalVariableMetadataKind] = {VARIABLE},
    [LLVMDIGlobalVariableMetadataKind] = {VARIABLE, [DI_LINKAGE_NAME] = AT(5),
                                          [DI_DECLARATION] = AT(6),
                                          [DI_TEMPLATE_PARAMETERS] = AT(7)},
    [LLVMDIGlobalVariableExpressionMetadataKind] = {[DI_ENTITY] = AT(0), [DI_EXTRA] = AT(1)},
    [LLVMDINamespaceMetadataKind] = {[DI_SCOPE] = AT(1), [DI_NAME] = AT(2)},
    [LLVMDILexicalBlockMetadataKind] = {SCOPED},
    [LLVMDILexicalBlockFileMetadataKind] = {SCOPED},
    [LLVMDISubrangeMetadataKind] = {[DI_COUNT] = AT(0)},
    [LLVMDIEnumeratorMetadataKind] = {[DI_NAME] = AT(0)},
    [LLVMDITemplateTypeParameterMetadataKind] = {[DI_NAME] = AT(0), [DI_TYPE] = AT(1)},
    [LLVMDITemplateValueParameterMetadataKind] = {[DI_NAME] = AT(0),
                                                  [DI_TYPE] = AT(1),
                                                  [DI_EXTRA] = AT(2)},
    [LLVMDIImportedEntityMetadataKind] = {[DI_SCOPE] = AT(0), [DI_ENTITY] = AT(1)},
};

LLVMMetadataKind di_kind(di_node node)
{
    return node ? LLVMGetMetadataKind(node) : DI_NO_KIND;
}

static bool is_type_kind(LLVMMetadataKind kind)
{
    return (kind >= LLVMDIBasicTypeMetadataKind && kind <= LLVMDISubroutineTypeMetadataKind) ||
           kind == LLVMDIStringTypeMetadataKind || kind == LLVMDISubrangeTypeMetadataKind ||
           kind == LLVMDIFixedPointTypeMetadataKind;
}

bool di_is_type(di_node node)
{
    return is_type_kind(di_kind(node));
}

int di_position(LLVMMetadataKind kind, enum di_part part)
{
    return kind < G_N_ELEMENTS(positions) ? positions[kind][part] - 1 : -1;
}

di_node di_part(di_node node, enum di_part part)
{
    int position = di_position(di_kind(node), part);
    struct operands operands = position >= 0 ? operands_of(node) : (struct operands){0};
    return (unsigned)position < operands.count ? operands.first[position] : NULL;
}

const char *di_string(di_node string)
{
    return di_kind(string) == LLVMMDStringMetadataKind && *text_of(string) ? text_of(string) : NULL;
}

const char *di_text(di_node node, enum di_part part)
{
    return di_string(di_part(node, part));
}

static struct operands any_operands(di_node node)
{
    LLVMMetadataKind kind = di_kind(node);
    bool has_some = node && kind >= LLVMMDTupleMetadataKind && kind != LLVMDIArgListMetadataKind;
    return has_some ? operands_of(node) : (struct operands){0};
}

unsigned di_count(di_node tuple)
{
    return any_operands(tuple).count;
}

di_node di_element(di_node tuple, unsigned position)
{
    struct operands operands = any_operands(tuple);
    return position < operands.count ? operands.first[position] : NULL;
}

LLVMValueRef di_constant(LLVMContextRef context, di_node node)
{
    bool is_constant = di_kind(node) == LLVMConstantAsMetadataMetadataKind;
    return is_constant ? LLVMGetOperand(LLVMMetadataAsValue(context, node), 0) : NULL;
}

bool di_number(LLVMContextRef context, di_node node, long long *number)
{
    LLVMValueRef constant = di_constant(context, node);
    return constant && ir_constant(constant, number);
}

void di_replace(LLVMContextRef context, di_node node, unsigned position, di_node operand)
{
    LLVMReplaceMDNodeOperandWith(LLVMMetadataAsValue(context, node), position, operand);
}

di_node di_attachment(LLVMValueRef instruction, unsigned kind)
{
    LLVMValueRef wrapper = LLVMGetMetadata(instruction, kind);
    return wrapper ? LLVMValueAsMetadata(wrapper) : NULL;
}

GPtrArray *di_named(LLVMModuleRef module, const char *name)
{
    GPtrArray *nodes = g_ptr_array_new();
    g_ptr_array_set_size(nodes, LLVMGetNamedMetadataNumOperands(module, name));
    LLVMGetNamedMetadataOperands(module, name, (LLVMValueRef *)nodes->pdata);
    for (guint i = 0; i < nodes->len; i++)
        nodes->pdata[i] = LLVMValueAsMetadata(nodes->pdata[i]);
    return nodes;
}

GPtrArray *di_units(LLVMModuleRef module)
{
    return di_named(module, "llvm.dbg.cu");
}

GPtrArray *di_global_expressions(LLVMValueRef global)
{
    GPtrArray *expressions = g_ptr_array_new();
    size_t count;
    LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(global, &count);
    for (unsigned i = 0; i < count; i++) {
        LLVMMetadataRef entry = LLVMValueMetadataEntriesGetMetadata(entries, i);
        if (LLVMGetMetadataKind(entry) == LLVMDIGlobalVariableExpressionMetadataKind)
            g_ptr_array_add(expressions, entry);
    }
    LLVMDisposeValueMetadataEntries(entries);
    return expressions;
}

char *di_print(LLVMContextRef context, di_node node)
{
    return ir_take_message(LLVMPrintValueToString(LLVMMetadataAsValue(context, node)));
}

char *di_printed_field(LLVMContextRef context, di_node node, const char *field)
{
    if (!node)
        return NULL;
    g_autofree char *text = di_print(context, node);
    size_t length = strlen(field);
    bool quoted = false; /* a quote inside a string is printed as \22 */
    for (const char *at = text; *at; at++) {
        quoted ^= *at == '"';
        if (!quoted && (*at == '(' || *at == ' ') && strncmp(at + 1, field, length) == 0 &&
            g_str_has_prefix(at + 1 + length, ": ")) {
            const char *value = at + length + strlen("(: ");
            return g_strndup(value, strcspn(value, ",)"));
        }
    }
    return NULL;
}

struct di_expression di_expression_parse(LLVMContextRef context, di_node expression)
{
    struct di_expression meaning = {.understood = true};
    if (di_kind(expression) != LLVMDIExpressionMetadataKind)
        return meaning;
    g_autofree char *text = di_print(context, expression);
    g_auto(GStrv) words = g_strsplit_set(strchr(text, '(') + 1, ",)", 0);
    guint count = g_strv_length(words);
    for (guint i = 0; i + 1 < count && meaning.understood; i++) {
        const char *operation = g_strchug(words[i]);
        gint64 number = (gint32)g_ascii_strtoull(words[i + 1], NULL, 10);
        if (strcmp(operation, "DW_OP_plus_uconst") == 0 && !meaning.in_memory) {
            meaning.addend += number;
            i++;
        } else if (strcmp(operation, "DW_OP_constu") == 0 && i + 2 < count &&
                   strcmp(words[i + 2], " DW_OP_minus") == 0 && !meaning.in_memory) {
            meaning.addend -= number;
            i += 2;
        } else if (strcmp(operation, "DW_OP_LLVM_fragment") == 0) {
            meaning.fragment_offset = number;
            i += 2;
        } else if (strcmp(operation, "DW_OP_deref") == 0 && !meaning.in_memory) {
            meaning.in_memory = true;
        } else {
            meaning.understood = !*operation || strcmp(operation, "DW_OP_stack_value") == 0;
        }
    }
    return meaning;
}
