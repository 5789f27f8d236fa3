#include "worker/link/label.h"

#include <string.h>

enum { DW_TAG_LLVM_ptrauth_type = 0x4300, DEEPEST_SCOPE = 64 };

/* Whether the type belongs to one module, though others may have one just like it. A debugger looks
 * for it in that unit alone. (A function's types need no care: their scope is never shared.) */
static bool is_in_anonymous_namespace(di_node node)
{
    for (int depth = 0; depth < DEEPEST_SCOPE && (node = di_part(node, DI_SCOPE)); depth++)
        if (di_kind(node) == LLVMDINamespaceMetadataKind && !di_part(node, DI_NAME))
            return true;
    return false;
}

static enum vertex_role role_of_composite(LLVMMetadataRef type)
{
    if (LLVMGetDINodeTag(type) == DW_TAG_array_type)
        return VERTEX_PART;
    return LLVMDITypeGetFlags(type) & LLVMDIFlagFwdDecl ? VERTEX_DECLARATION : VERTEX_RECORD;
}

bool role_of(di_node node, enum vertex_role *role)
{
    switch (di_kind(node)) {
    case LLVMDICompositeTypeMetadataKind:
        *role = role_of_composite(node);
        return true;
    case LLVMDIDerivedTypeMetadataKind: {
        unsigned tag = LLVMGetDINodeTag(node);
        bool points = tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type ||
                      tag == DW_TAG_rvalue_reference_type;
        *role = points                            ? VERTEX_POINTER
                : tag == DW_TAG_LLVM_ptrauth_type ? VERTEX_USER
                                                  : VERTEX_PART;
        return true;
    }
    case LLVMDISubprogramMetadataKind:
        *role = di_part(node, DI_UNIT) ? VERTEX_USER : VERTEX_PART;
        return true;
    case LLVMMDTupleMetadataKind:
    case LLVMDIImportedEntityMetadataKind:
    case LLVMDISubroutineTypeMetadataKind:
    case LLVMDITemplateTypeParameterMetadataKind:
    case LLVMDITemplateValueParameterMetadataKind:
        *role = VERTEX_PART;
        return true;
    case LLVMDICompileUnitMetadataKind:
    case LLVMDILexicalBlockMetadataKind:
    case LLVMDILexicalBlockFileMetadataKind:
    case LLVMDILocalVariableMetadataKind:
    case LLVMDIGlobalVariableMetadataKind:
    case LLVMDIGlobalVariableExpressionMetadataKind:
        *role = VERTEX_USER;
        return true;
    default:
        return false;
    }
}

/* The line of a type or function, or 0 where its place does not tell it from others. A member is
 * placed by its record and a C++ class by its identifier; their own places differ between modules,
 * with the redeclaration that the compiler saw last or wherever it made up a member. */
static unsigned telling_line(di_node node)
{
    if (di_kind(node) == LLVMDISubprogramMetadataKind)
        return di_is_type(di_part(node, DI_SCOPE)) ? 0 : LLVMDISubprogramGetLine(node);
    bool placed = di_is_type(node) && LLVMGetDINodeTag(node) != DW_TAG_member &&
                  !di_part(node, DI_IDENTIFIER);
    return placed ? LLVMDITypeGetLine(node) : 0;
}

/* A template's parameters have the names of whichever declaration came last. */
static bool is_template_parameter(LLVMMetadataKind kind)
{
    return kind == LLVMDITemplateTypeParameterMetadataKind ||
           kind == LLVMDITemplateValueParameterMetadataKind;
}

bool has_implied_type(di_node node)
{
    return di_kind(node) == LLVMDISubprogramMetadataKind && di_part(node, DI_LINKAGE_NAME) &&
           di_part(di_part(node, DI_SCOPE), DI_IDENTIFIER);
}

bool is_shared_by_llvm(di_node node)
{
    return !is_template_parameter(di_kind(node)) && !di_part(node, DI_FILE);
}

static char *file_text(const char *(*get)(LLVMMetadataRef, unsigned *), LLVMMetadataRef file)
{
    unsigned length;
    const char *text = get(file, &length);
    return g_strndup(length ? text : "", length);
}

char *file_spelling(LLVMMetadataRef file)
{
    g_autofree char *name = file_text(LLVMDIFileGetFilename, file);
    g_autofree char *folder = file_text(LLVMDIFileGetDirectory, file);
    return g_build_filename(g_path_is_absolute(name) ? "" : folder, name, NULL);
}

/* Equal for all spellings of one path. */
static hash_id label_of_file(GHashTable *files, di_node file)
{
    if (di_kind(file) != LLVMDIFileMetadataKind)
        return (guintptr)file;
    hash_id label = GPOINTER_TO_SIZE(g_hash_table_lookup(files, file));
    if (!label) {
        g_autofree char *spelling = file_spelling(file);
        g_autofree char *path = g_canonicalize_filename(spelling, "/");
        label = id_of_text(path);
        g_hash_table_insert(files, file, ID_KEY(label));
    }
    return label;
}

hash_id label_of_fields(GHashTable *files, di_node node)
{
    LLVMMetadataKind kind = LLVMGetMetadataKind(node);
    if (kind == LLVMMDTupleMetadataKind)
        return kind;
    hash_id label = hash_mix(kind, LLVMGetDINodeTag(node));
    if (!is_template_parameter(kind)) /* LLVM uniques strings */
        label = hash_mix(label, (guintptr)di_text(node, DI_NAME));
    unsigned line = telling_line(node);
    if (line)
        label = hash_mix(hash_mix(label, line), label_of_file(files, di_part(node, DI_FILE)));
    if (!di_is_type(node))
        return label;
    label =
        hash_mix(label, (guint64)LLVMDITypeGetAlignInBits(node) << 32 | LLVMDITypeGetFlags(node));
    label =
        hash_mix(hash_mix(label, LLVMDITypeGetSizeInBits(node)), LLVMDITypeGetOffsetInBits(node));
    if (kind == LLVMDISubroutineTypeMetadataKind)
        return hash_mix(label, di_calling_convention(node));
    if (kind == LLVMDICompositeTypeMetadataKind)
        return is_in_anonymous_namespace(node) ? (guintptr)node : label;
    return hash_mix(label, di_address_space(node));
}

hash_id label_of_name(di_node record)
{
    const char *identifier = di_text(record, DI_IDENTIFIER), *name = di_text(record, DI_NAME);
    if (identifier)
        return (guintptr)identifier;
    di_node scope = di_part(record, DI_SCOPE);
    if (!name || (scope && di_kind(scope) != LLVMDIFileMetadataKind))
        return 0;
    return hash_mix((guintptr)name, LLVMGetDINodeTag(record));
}

static hash_id mix_layout(hash_id label, di_node node, int depth)
{
    if (!di_is_type(node))
        return hash_mix(label, di_kind(node) == LLVMDIEnumeratorMetadataKind ? (guintptr)node : 0);
    label = hash_mix(hash_mix(label, LLVMGetDINodeTag(node)), (guintptr)di_text(node, DI_NAME));
    bool is_composite = di_kind(node) == LLVMDICompositeTypeMetadataKind;
    if (depth > DEEPEST_SCOPE || (depth && is_composite && di_part(node, DI_NAME)))
        return label;
    label =
        hash_mix(hash_mix(label, LLVMDITypeGetSizeInBits(node)), LLVMDITypeGetOffsetInBits(node));
    EACH_OPERAND(element, is_composite ? di_part(node, DI_ELEMENTS) : NULL)
        if (di_kind(element.node) != LLVMDISubprogramMetadataKind)
            label = mix_layout(label, element.node, depth + DEEPEST_SCOPE / 8);
    return mix_layout(label, di_part(node, DI_TYPE), depth + 1);
}

hash_id label_of_layout(di_node record)
{
    return mix_layout(0, record, 0);
}
