/* The functions and variables that the other records refer to, and places in the source. */
#include "model/name.h"
#include "worker/llvm/calls/writer.h"
#include "worker/llvm/ir/walk.h"
#include "worker/llvm/usage/allocation.h"
#include "worker/llvm/usage/recorder.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

enum { LONGEST_ALIAS_CHAIN = 16 };

bool has_entity(LLVMValueRef value)
{
    switch (LLVMGetValueKind(value)) {
    case LLVMFunctionValueKind:
        return !LLVMGetIntrinsicID(value);
    case LLVMGlobalVariableValueKind:
        return LLVMGetLinkage(value) != LLVMPrivateLinkage &&
               !g_str_has_prefix(ir_name(value), "llvm.");
    case LLVMGlobalAliasValueKind:
    case LLVMGlobalIFuncValueKind:
        return true;
    default:
        return false;
    }
}

LLVMValueRef function_behind(LLVMValueRef value)
{
    for (int i = 0; i < LONGEST_ALIAS_CHAIN && LLVMIsAGlobalAlias(value); i++)
        value = LLVMAliasGetAliasee(value);
    LLVMValueKind kind = LLVMGetValueKind(value);
    return kind == LLVMFunctionValueKind || kind == LLVMGlobalIFuncValueKind ? value : NULL;
}

static guint32 mix_type(guint32 hash, LLVMTypeRef type)
{
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    guint32 width = kind == LLVMIntegerTypeKind ? LLVMGetIntTypeWidth(type) : 0;
    return id_add_number(hash, width << 8 | kind);
}

/* "..." is left out, since a call through a pointer without a prototype has it too. */
guint32 signature_of(LLVMTypeRef function_type)
{
    if (LLVMGetTypeKind(function_type) != LLVMFunctionTypeKind)
        return 0;
    unsigned count = LLVMCountParamTypes(function_type);
    g_autofree LLVMTypeRef *parameters = g_new(LLVMTypeRef, count);
    LLVMGetParamTypes(function_type, parameters);
    guint32 hash = 0;
    for (unsigned i = 0; i < count; i++)
        hash = mix_type(hash, parameters[i]);
    LLVMTypeRef result = LLVMGetReturnType(function_type);
    guint32 of_result = LLVMGetTypeKind(result) == LLVMVoidTypeKind
                            ? 0
                            : mix_type(0, result) % SIGNATURE_RESULT + 1;
    return (hash & ~SIGNATURE_RESULT) | of_result;
}

enum { TO_POINTER = 1, TO_FUNCTION, TO_CONSTANT_SCALAR, TO_RECORDS };

/* A struct counts as the one that it starts with, since C programs derive types that way. */
static guint8 pointee_code(struct type_node *parameter)
{
    const struct type_node *pointee = node_pointee(parameter);
    if (pointee && pointee->shape == SHAPE_POINTER)
        return TO_POINTER;
    if (pointee && pointee->shape == SHAPE_FUNCTION)
        return TO_FUNCTION;
    /* Old code uses `char *` for anything, but `const char *` only for text. */
    if (pointee && pointee->shape == SHAPE_BASIC && node_bare(parameter)->base->tag == TAG_CONST)
        return TO_CONSTANT_SCALAR;
    for (int i = 0; i < DEEPEST_TYPE && pointee && node_is_record(pointee) && pointee->member_count;
         i++) {
        const struct type_node *first = node_element(pointee->members[0].type);
        if (!node_is_record(first))
            return pointee->ir_name ? TO_RECORDS + pointee->ir_name % (G_MAXUINT8 - TO_RECORDS) : 0;
        pointee = first;
    }
    return 0;
}

pointees pointees_of(const struct type_node *function_type)
{
    pointees codes = 0;
    for (unsigned i = 0; function_type && i + 1 < function_type->member_count && i < sizeof codes;
         i++)
        codes |= (pointees)pointee_code(function_type->members[i + 1].type) << 8 * i;
    return codes;
}

static guint16 file_position(struct call_writer *writer, LLVMMetadataRef node)
{
    guint position = GPOINTER_TO_UINT(g_hash_table_lookup(writer->files, node));
    if (!position) {
        const struct source_file *file = scan_file(writer->scan, node);
        position = (file ? pack_add(&writer->pack, CALLS_FILES, &file->id) : 0) + 1;
        g_hash_table_insert(writer->files, node, GUINT_TO_POINTER(position));
    }
    return position <= G_MAXUINT16 ? position - 1 : 0;
}

static void locate(struct call_writer *writer, struct entity_record *entity, LLVMMetadataRef node,
                   unsigned line)
{
    const struct source_file *file = scan_file(writer->scan, node);
    entity->file = file ? file->id : 0;
    entity->line = file ? line : 0;
}

static void describe_function(struct call_writer *writer, struct entity_record *entity,
                              di_node function)
{
    const char *name = di_text(function, DI_NAME);
    if (name)
        entity->name = pack_add_text(&writer->pack, source_qualify(writer->scan, function, name));
    if (!name || di_is_artificial(function))
        entity->flags |= ENTITY_GENERATED;
    locate(writer, entity, LLVMDIScopeGetFile(function), LLVMDISubprogramGetLine(function));
}

static void describe_variable(struct call_writer *writer, struct entity_record *entity,
                              LLVMValueRef global)
{
    const struct binding *binding = g_hash_table_lookup(writer->tracer.global_bindings, global);
    di_node variable = binding ? binding->variable->node : NULL;
    entity->name = pack_add_text(&writer->pack, source_variable_name(writer->scan, variable));
    if (variable)
        locate(writer, entity, LLVMDIVariableGetFile(variable), LLVMDIVariableGetLine(variable));
    LLVMTypeKind kind = LLVMGetTypeKind(LLVMGlobalGetValueType(global));
    if (LLVMIsGlobalConstant(global) && kind != LLVMStructTypeKind && kind != LLVMArrayTypeKind)
        entity->flags |= ENTITY_FOLDED;
}

static bool is_generated(const char *symbol)
{
    return is_made_by_compiler(symbol) || g_str_has_prefix(symbol, "__clang_") ||
           g_str_has_prefix(symbol, ".");
}

/* A linker script may keep any section by name, but code is sorted into these only for speed. */
static bool has_own_section(LLVMValueRef object)
{
    const char *section = LLVMGetSection(object);
    return section && *section && !g_str_has_prefix(section, ".text.unlikely") &&
           !g_str_has_prefix(section, ".text.hot") && !g_str_has_prefix(section, ".text.startup");
}

static guint32 add_entity(struct call_writer *writer, void *key, const struct entity_record *entity)
{
    guint32 position = pack_add(&writer->pack, CALLS_ENTITIES, entity);
    g_hash_table_insert(writer->entities, key, GUINT_TO_POINTER(position + 1));
    return position;
}

guint32 entity_of(struct call_writer *writer, LLVMValueRef global)
{
    guint32 known = GPOINTER_TO_UINT(g_hash_table_lookup(writer->entities, global));
    if (known)
        return known - 1;
    LLVMValueRef function = function_behind(global);
    bool defined = !LLVMIsDeclaration(global);
    struct entity_record entity = {
        .symbol = pack_add_text(&writer->pack, ir_name(global)),
        .signature = function ? signature_of(LLVMGlobalGetValueType(function)) : 0,
        .flags = (function ? ENTITY_FUNCTION : 0) | (defined ? ENTITY_DEFINED : 0) |
                 (ir_is_local(global) ? ENTITY_LOCAL : 0) |
                 (is_generated(ir_name(global)) ? ENTITY_GENERATED : 0),
    };
    if (defined && LLVMIsAGlobalObject(global) && has_own_section(global))
        entity.flags |= ENTITY_KEPT;
    if (LLVMIsAFunction(global) && function_allocates(global))
        entity.flags |= ENTITY_ALLOCATES;
    if (function && function != global && has_entity(function))
        entity.aliasee = entity_of(writer, function) + 1;

    LLVMMetadataRef described =
        defined && LLVMIsAFunction(global) ? LLVMGetSubprogram(global) : NULL;
    const struct source_function *source =
        described ? source_function_of(writer->scan, global) : NULL;
    entity.parameters = source ? pointees_of(source->type) : 0;
    if (described)
        describe_function(writer, &entity, described);
    else if (defined && LLVMIsAGlobalVariable(global))
        describe_variable(writer, &entity, global);
    return add_entity(writer, global, &entity);
}

void entity_flag(struct call_writer *writer, LLVMValueRef global, enum entity_flag flag)
{
    guint32 position = entity_of(writer, global);
    g_array_index(writer->pack.sections[CALLS_ENTITIES], struct entity_record, position).flags |=
        flag;
}

static guint32 entity_of_source(struct call_writer *writer, struct source_function *function)
{
    guint32 known = GPOINTER_TO_UINT(g_hash_table_lookup(writer->entities, function));
    if (known)
        return known - 1;
    LLVMValueRef emitted =
        function->symbol ? ir_symbol_named(writer->scan->module, function->symbol) : NULL;
    if (emitted && has_entity(emitted)) {
        guint32 position = entity_of(writer, emitted);
        g_hash_table_insert(writer->entities, function, GUINT_TO_POINTER(position + 1));
        return position;
    }
    const char *symbol =
        di_text(function->node, DI_LINKAGE_NAME) ?: di_text(function->node, DI_NAME);
    struct entity_record entity = {.symbol = pack_add_text(&writer->pack, symbol ?: "(unnamed)"),
                                   .flags = ENTITY_FUNCTION | ENTITY_INLINED};
    describe_function(writer, &entity, function->node);
    return add_entity(writer, function, &entity);
}

guint32 author_at(struct call_writer *writer, LLVMMetadataRef location)
{
    struct source_function *function =
        location && LLVMDILocationGetInlinedAt(location)
            ? source_function_around(writer->scan, LLVMDILocationGetScope(location))
            : NULL;
    return function ? entity_of_source(writer, function) : writer->owner;
}

static struct source_point point_of_definition(struct call_writer *writer)
{
    if (LLVMIsAFunction(writer->definition)) {
        LLVMMetadataRef function = LLVMGetSubprogram(writer->definition);
        if (function)
            return (struct source_point){LLVMDISubprogramGetLine(function),
                                         file_position(writer, LLVMDIScopeGetFile(function)), 0};
    }
    const struct binding *binding =
        g_hash_table_lookup(writer->tracer.global_bindings, writer->definition);
    if (!binding)
        return (struct source_point){0};
    di_node variable = binding->variable->node;
    return (struct source_point){LLVMDIVariableGetLine(variable),
                                 file_position(writer, LLVMDIVariableGetFile(variable)), 0};
}

struct source_point point_at(struct call_writer *writer, LLVMMetadataRef location)
{
    if (!location)
        return point_of_definition(writer);
    struct site site = site_in_code(writer->scan, writer->definition, location);
    return (struct source_point){site.line, file_position(writer, site.file),
                                 MIN(site.column, G_MAXUINT16)};
}
