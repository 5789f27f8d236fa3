#include "daemon/ir/debug.h"

#include <string.h>

#include "daemon/ir/context.h"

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
    return node ? LLVMGetMetadataKind(LLVMValueAsMetadata(node)) : DI_NO_KIND;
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

di_node di_wrap(LLVMContextRef context, LLVMMetadataRef metadata)
{
    return metadata ? LLVMMetadataAsValue(context, metadata) : NULL;
}

int di_position(LLVMMetadataKind kind, enum di_part part)
{
    return kind < G_N_ELEMENTS(positions) ? positions[kind][part] - 1 : -1;
}

di_node di_part(di_node node, enum di_part part)
{
    int position = di_position(di_kind(node), part);
    bool present = position >= 0 && (unsigned)position < LLVMGetMDNodeNumOperands(node);
    return present ? LLVMGetOperand(node, position) : NULL;
}

/* LLVM keeps each metadata string with a NUL after it. */
const char *di_string(di_node string)
{
    unsigned length = 0;
    const char *text = string ? LLVMGetMDString(string, &length) : NULL;
    return length ? text : NULL;
}

const char *di_text(di_node node, enum di_part part)
{
    if (part != DI_NAME || !di_is_type(node))
        return di_string(di_part(node, part));
    size_t length; /* the getter saves making a wrapper for each name */
    const char *name = LLVMDITypeGetName(LLVMValueAsMetadata(node), &length);
    return length ? name : NULL;
}

unsigned di_count(di_node tuple)
{
    return tuple && LLVMIsAMDNode(tuple) ? LLVMGetMDNodeNumOperands(tuple) : 0;
}

di_node di_element(di_node tuple, unsigned position)
{
    return position < di_count(tuple) ? LLVMGetOperand(tuple, position) : NULL;
}

GPtrArray *di_units(LLVMModuleRef module)
{
    GPtrArray *units = g_ptr_array_new();
    g_ptr_array_set_size(units, LLVMGetNamedMetadataNumOperands(module, "llvm.dbg.cu"));
    LLVMGetNamedMetadataOperands(module, "llvm.dbg.cu", (LLVMValueRef *)units->pdata);
    return units;
}

GPtrArray *di_global_expressions(LLVMValueRef global)
{
    GPtrArray *expressions = g_ptr_array_new();
    size_t count;
    LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(global, &count);
    for (unsigned i = 0; i < count; i++) {
        LLVMMetadataRef entry = LLVMValueMetadataEntriesGetMetadata(entries, i);
        if (LLVMGetMetadataKind(entry) == LLVMDIGlobalVariableExpressionMetadataKind)
            g_ptr_array_add(expressions, di_wrap(LLVMGetTypeContext(LLVMTypeOf(global)), entry));
    }
    LLVMDisposeValueMetadataEntries(entries);
    return expressions;
}

char *di_printed_field(di_node node, const char *field)
{
    if (!node)
        return NULL;
    g_autofree char *text = ir_take_message(LLVMPrintValueToString(node));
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

struct di_expression di_expression_parse(di_node expression)
{
    struct di_expression meaning = {.understood = true};
    if (di_kind(expression) != LLVMDIExpressionMetadataKind)
        return meaning;
    g_autofree char *text = ir_take_message(LLVMPrintValueToString(expression));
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
