#include "worker/llvm/scan/source.h"

#include <string.h>

/* Each struct that this makes starts with its node. */
static void *struct_for(struct scan *scan, di_node node, size_t size)
{
    di_node *made = g_hash_table_lookup(scan->nodes, node);
    if (!made) {
        made = graph_allocate(scan->graph, size);
        *made = node;
        g_hash_table_insert(scan->nodes, node, made);
        g_ptr_array_add(scan->pending, made);
    }
    return made;
}

struct type_node *scan_type(struct scan *scan, di_node node)
{
    return di_is_type(node) ? struct_for(scan, node, sizeof(struct type_node)) : NULL;
}

struct source_function *scan_function(struct scan *scan, di_node node)
{
    bool is_function = di_kind(node) == LLVMDISubprogramMetadataKind;
    return is_function ? struct_for(scan, node, sizeof(struct source_function)) : NULL;
}

struct source_variable *scan_variable(struct scan *scan, di_node node)
{
    LLVMMetadataKind kind = di_kind(node);
    bool is_variable =
        kind == LLVMDILocalVariableMetadataKind || kind == LLVMDIGlobalVariableMetadataKind;
    return is_variable ? struct_for(scan, node, sizeof(struct source_variable)) : NULL;
}

void source_visit(struct scan *scan, di_node node)
{
    if (node && !scan_type(scan, node) && !scan_function(scan, node) && !scan_variable(scan, node))
        struct_for(scan, node, sizeof node);
}

struct source_function *source_function_of(struct scan *scan, LLVMValueRef function)
{
    return scan_function(scan, LLVMGetSubprogram(function));
}

struct source_function *source_function_around(struct scan *scan, LLVMMetadataRef scope)
{
    di_node node = scope;
    for (int depth = 0; node && di_kind(node) != LLVMDISubprogramMetadataKind; depth++)
        node = depth < 16 * DEEPEST_TYPE ? di_part(node, DI_SCOPE) : NULL;
    return scan_function(scan, node);
}

static enum scope_kind scope_kind_of(di_node node)
{
    switch (di_kind(node)) {
    case LLVMDINamespaceMetadataKind:
        return SCOPE_NAMESPACE;
    case LLVMDISubprogramMetadataKind:
        return SCOPE_FUNCTION;
    default:
        return di_is_type(node) ? SCOPE_TYPE : SCOPE_BLOCK;
    }
}

static struct scope *scope_around(struct scan *scan, di_node inner, int depth)
{
    di_node node = depth <= DEEPEST_TYPE ? di_part(inner, DI_SCOPE) : NULL;
    struct scope *scope = node ? g_hash_table_lookup(scan->scopes, node) : NULL;
    if (scope || !node)
        return scope;
    scope = GRAPH_NEW(scan->graph, struct scope, 1);
    g_hash_table_insert(scan->scopes, node, scope);
    *scope = (struct scope){scope_kind_of(node), di_text(node, DI_NAME),
                            scope_around(scan, node, depth + 1), .type = scan_type(scan, node)};
    return scope;
}

static struct type_node *type_part(struct scan *scan, di_node node)
{
    return scan_type(scan, di_part(node, DI_TYPE));
}

/* A size, offset or bound: a constant, or an expression that is only one. */
static bool read_number(di_node node, long long *number)
{
    size_t count;
    const guint64 *operations = di_operations(node, &count);
    if (count != 2 || (operations[0] != DW_OP_constu && operations[0] != DW_OP_consts))
        return di_number(node, number);
    *number = (long long)operations[1];
    return true;
}

/* LLVM's C API gives 0 as the `plain` value of what is left to the run time. */
static gint64 read_bits(di_node node, enum di_field part, guint64 plain)
{
    di_node given = plain ? NULL : di_part(node, part);
    long long number = (long long)plain;
    return !given || read_number(given, &number) ? bits_or_unknown(number) : UNKNOWN;
}

static gint64 read_count(di_node range)
{
    long long count, lower, upper;
    if (read_number(di_part(range, DI_COUNT), &count))
        return count;
    if (!read_number(di_part(range, DI_LOWER_BOUND), &lower) ||
        !read_number(di_part(range, DI_UPPER_BOUND), &upper))
        return UNKNOWN;
    return upper < lower ? 0 : bits_or_unknown((guint64)upper - (guint64)lower + 1);
}

/* In decimal, as a value of `type`; NULL unless it is an integer. */
static const char *read_value(struct scan *scan, di_node constant, di_node type)
{
    for (int depth = 0; !di_encoding(type) && di_part(type, DI_TYPE) && depth < DEEPEST_TYPE;
         depth++)
        type = di_part(type, DI_TYPE);
    unsigned encoding = di_encoding(type);
    struct di_digits digits;
    di_integer_value(constant, encoding ? LLVMDITypeGetSizeInBits(type) : 0,
                     encoding == ENCODED_SIGNED || encoding == ENCODED_SIGNED_CHAR, &digits);
    return *digits.text ? g_string_chunk_insert(scan->graph->strings, digits.text) : NULL;
}

static struct node_member read_member(struct scan *scan, di_node node)
{
    LLVMDIFlags flags = LLVMDITypeGetFlags(node);
    struct node_member member = {
        .name = di_text(node, DI_NAME),
        .type = type_part(scan, node),
        .bit_offset = read_bits(node, DI_OFFSET, LLVMDITypeGetOffsetInBits(node)),
        .bit_size = read_bits(node, DI_SIZE, LLVMDITypeGetSizeInBits(node)),
        .align = LLVMDITypeGetAlignInBits(node) / 8,
        .bit_field = flags & LLVMDIFlagBitField,
    };
    if (LLVMGetDINodeTag(node) == DW_TAG_inheritance) {
        /* The "offset" of a virtual base is a slot of the vtable. */
        member.kind = flags & LLVMDIFlagVirtual ? MEMBER_VIRTUAL_BASE : MEMBER_BASE;
        member.vtable_slot = member.kind == MEMBER_BASE ? 0 : LLVMDITypeGetOffsetInBits(node);
        member.bit_offset = member.kind == MEMBER_BASE ? member.bit_offset : UNKNOWN;
        member.bit_size = UNKNOWN;
    } else if (flags & LLVMDIFlagArtificial && member.name &&
               g_str_has_prefix(member.name, "_vptr")) {
        member.kind = MEMBER_VPTR;
    }
    return member;
}

/* A Rust enum: its tag, then a member for each variant. */
static void read_variants(struct scan *scan, di_node part, GArray *members)
{
    di_node tag = di_part(part, DI_DISCRIMINATOR);
    if (di_kind(tag) == LLVMDIDerivedTypeMetadataKind) {
        struct node_member member = read_member(scan, tag);
        member.name = member.name ? member.name : "<tag>";
        g_array_append_val(members, member);
    }
    EACH_OPERAND(variant, di_part(part, DI_ELEMENTS)) {
        if (di_kind(variant.node) != LLVMDIDerivedTypeMetadataKind)
            continue;
        struct node_member member = read_member(scan, variant.node);
        member.kind = MEMBER_VARIANT;
        if (member.type)
            member.type->flags |= TYPE_VARIANT;
        member.value = read_value(scan, di_part(variant.node, DI_EXTRA), di_part(tag, DI_TYPE));
        g_array_append_val(members, member);
    }
}

static void read_method(struct scan *scan, struct type_node *type, di_node method)
{
    int slot = di_virtual_slot(method);
    type->lends_padding |= g_strcmp0(di_text(method, DI_NAME), "operator=") == 0 &&
                           !di_is_artificial(method) && !(type->flags & TYPE_NOT_POD);
    /* A compiler declares an implicit destructor only where it needs one. */
    if (slot >= 0 && !di_is_artificial(method))
        node_add_virtual(scan->graph, type,
                         (struct virtual_method){di_text(method, DI_NAME),
                                                 di_text(method, DI_LINKAGE_NAME), slot,
                                                 type_part(scan, method), NULL});
}

static enum passing passing_of(LLVMDIFlags flags)
{
    if (flags & LLVMDIFlagTypePassByReference)
        return PASSING_BY_REFERENCE;
    /* A trivial class needs no record: so are its bases and members. */
    return flags & LLVMDIFlagTypePassByValue && flags & LLVMDIFlagNonTrivial ? PASSING_BY_VALUE
                                                                             : PASSING_PLAIN;
}

static void read_record_element(struct scan *scan, struct type_node *type, di_node element,
                                GArray *members)
{
    if (!di_is_type(element)) {
        read_method(scan, type, element);
        source_visit(scan, element);
        return;
    }
    LLVMDIFlags flags = LLVMDITypeGetFlags(element);
    unsigned tag = LLVMGetDINodeTag(element);
    if (tag == DW_TAG_variant_part) {
        read_variants(scan, element, members);
    } else if (flags & LLVMDIFlagStaticMember) {
        type_part(scan, element);
    } else if (tag == DW_TAG_member || tag == DW_TAG_inheritance) {
        struct node_member member = read_member(scan, element);
        if (di_part(element, DI_FILE) == di_part(type->origin, DI_FILE))
            member.line = LLVMDITypeGetLine(element);
        /* The access is left out where it is the default of a struct or a class. */
        unsigned access = flags & LLVMDIFlagAccessibility;
        bool public = access ? access == LLVMDIFlagPublic : type->tag != TAG_CLASS;
        if (member.kind != MEMBER_FIELD || !public)
            type->flags |= TYPE_NOT_POD;
        g_array_append_val(members, member);
    } else {
        source_visit(scan, element);
    }
}

static struct node_member read_simple_element(struct scan *scan, const struct type_node *type,
                                              di_node element)
{
    struct node_member member = {0};
    if (type->shape == SHAPE_FUNCTION) {
        member.type = scan_type(scan, element);
    } else if (type->shape == SHAPE_ARRAY) {
        member.bit_size = read_count(element);
    } else {
        member.kind = MEMBER_ENUMERATOR;
        member.bit_offset = member.bit_size = UNKNOWN;
        member.name = di_text(element, DI_NAME);
        struct di_digits digits;
        di_enumerator_value(element, &digits);
        if (member.name && *digits.text)
            member.value = g_string_chunk_insert(scan->graph->strings, digits.text);
    }
    return member;
}

/* Where Objective-C's run time places the variables of a class, debug info puts each in byte 0. */
static void forget_runtime_offsets(GArray *members)
{
    EACH(const struct node_member, member, members)
        if (member->bit_offset >= 8)
            return;
    for (guint i = 1; i < members->len; i++)
        g_array_index(members, struct node_member, i).bit_offset = UNKNOWN;
}

static void read_elements(struct scan *scan, struct type_node *type)
{
    GArray *members = g_array_set_size(scan->members_being_read, 0);
    EACH_OPERAND(element, di_part(type->origin, DI_ELEMENTS)) {
        if (type->shape == SHAPE_RECORD) {
            read_record_element(scan, type, element.node, members);
        } else {
            struct node_member member = read_simple_element(scan, type, element.node);
            g_array_append_val(members, member);
        }
    }
    unsigned runtime = di_runtime_language(type->origin);
    if (type->shape == SHAPE_RECORD &&
        (runtime == DW_LANG_ObjC || runtime == DW_LANG_ObjC_plus_plus))
        forget_runtime_offsets(members);
    node_set_members(scan->graph, type, members);
}

static enum shape shape_of(LLVMMetadataKind kind, unsigned tag)
{
    if (kind == LLVMDISubroutineTypeMetadataKind)
        return SHAPE_FUNCTION;
    if (kind == LLVMDICompositeTypeMetadataKind && tag == DW_TAG_array_type)
        return SHAPE_ARRAY;
    if (kind == LLVMDICompositeTypeMetadataKind)
        return tag == DW_TAG_enumeration_type ? SHAPE_ENUM : SHAPE_RECORD;
    if (kind != LLVMDIDerivedTypeMetadataKind)
        return SHAPE_BASIC;
    switch (tag) {
    case DW_TAG_typedef:
        return SHAPE_TYPEDEF;
    case DW_TAG_pointer_type:
    case DW_TAG_reference_type:
    case DW_TAG_rvalue_reference_type:
    case DW_TAG_ptr_to_member_type:
        return SHAPE_POINTER;
    default:
        return SHAPE_QUALIFIED;
    }
}

/* False when some argument is neither a type, a template nor an integer. */
static bool list_arguments(struct scan *scan, di_node parameters, bool in_pack, GArray *arguments)
{
    bool all = true;
    EACH_OPERAND(parameter, parameters) {
        LLVMMetadataKind kind = di_kind(parameter.node);
        di_node extra = di_part(parameter.node, DI_EXTRA);
        struct template_argument argument = {type_part(scan, parameter.node), in_pack, NULL};
        if (di_kind(extra) == LLVMMDTupleMetadataKind && !in_pack) {
            all &= list_arguments(scan, extra, true, arguments);
            continue;
        }
        argument.value =
            di_string(extra) ?: read_value(scan, extra, di_part(parameter.node, DI_TYPE));
        all &= argument.value || kind == LLVMDITemplateTypeParameterMetadataKind;
        g_array_append_val(arguments, argument);
    }
    return all;
}

static void read_arguments(struct scan *scan, struct type_node *type)
{
    di_node parameters = di_part(type->origin, DI_TEMPLATE_PARAMETERS);
    if (!di_count(parameters))
        return;
    source_visit(scan, parameters);
    GArray *arguments = ARRAY_OF(struct template_argument);
    /* As with -gsimple-template-names. */
    type->name_lacks_arguments = list_arguments(scan, parameters, false, arguments) && type->name &&
                                 !strchr(type->name, '<');
    type->argument_count = arguments->len;
    type->arguments = graph_keep(scan->graph, g_array_free(arguments, false));
}

static void read_type(struct scan *scan, struct type_node *type)
{
    LLVMDIFlags flags = LLVMDITypeGetFlags(type->origin);
    type->tag = LLVMGetDINodeTag(type->origin);
    type->shape = shape_of(LLVMGetMetadataKind(type->origin), type->tag);
    type->name = di_text(type->origin, DI_NAME);
    type->bit_size = read_bits(type->origin, DI_SIZE, LLVMDITypeGetSizeInBits(type->origin));
    type->align = LLVMDITypeGetAlignInBits(type->origin) / 8;
    /* A struct that LLVM made up for a coroutine's frame has the alignment that LLVM prefers. */
    if (flags & LLVMDIFlagArtificial && di_is_type(di_part(type->origin, DI_SCOPE)))
        type->align = 0;
    type->vector = flags & LLVMDIFlagVector;
    type->base = type_part(scan, type->origin);
    if (type->shape == SHAPE_FUNCTION)
        type->encoding = di_calling_convention(type->origin);
    else
        type->encoding = di_encoding(type->origin);
    if (type->shape == SHAPE_BASIC)
        type->name = basic_type_name(type);
    if (type->tag == TAG_PTR_TO_MEMBER)
        type->owner = scan_type(scan, di_part(type->origin, DI_EXTRA));
    if (flags & LLVMDIFlagStaticMember)
        source_visit(scan, di_part(type->origin, DI_SCOPE));
    if (type->shape >= SHAPE_RECORD) {
        type->flags |= (flags & LLVMDIFlagFwdDecl ? 0 : TYPE_DEFINED) |
                       (flags & LLVMDIFlagNonTrivial ? TYPE_NOT_POD : 0);
        source_visit(scan, di_part(type->origin, DI_VTABLE_HOLDER));
        type->identifier = di_text(type->origin, DI_IDENTIFIER);
        type->passing = passing_of(flags);
        read_arguments(scan, type);
    }
    if (type->shape >= SHAPE_RECORD || type->shape == SHAPE_TYPEDEF) {
        source_visit(scan, di_part(type->origin, DI_SCOPE));
        type->scope = scope_around(scan, type->origin, 0);
        type->file = scan_file_unheld(scan, LLVMDIScopeGetFile(type->origin));
        type->line = LLVMDITypeGetLine(type->origin);
        g_ptr_array_add(scan->graph->types, type);
    }
    if (type->shape >= SHAPE_ARRAY)
        read_elements(scan, type);
}

static void visit_parts(struct scan *scan, di_node node, const enum di_field *parts)
{
    for (; *parts != DI_PARTS; parts++)
        source_visit(scan, di_part(node, *parts));
}
#define VISIT_PARTS(scan, node, ...) \
    visit_parts(scan, node, (const enum di_field[]){__VA_ARGS__, DI_PARTS})

static void read_function(struct scan *scan, struct source_function *function)
{
    function->type = type_part(scan, function->node);
    function->defined = di_part(function->node, DI_UNIT) != NULL;
    VISIT_PARTS(scan, function->node, DI_SCOPE, DI_TEMPLATE_PARAMETERS);
    if (function->defined) {
        VISIT_PARTS(scan, function->node, DI_DECLARATION, DI_RETAINED);
        g_ptr_array_add(scan->functions, function);
    }
}

static void read_variable(struct scan *scan, struct source_variable *variable, bool local)
{
    variable->type = type_part(scan, variable->node);
    if (local)
        variable->function = source_function_around(scan, LLVMDIVariableGetScope(variable->node));
    else
        VISIT_PARTS(scan, variable->node, DI_SCOPE, DI_DECLARATION, DI_TEMPLATE_PARAMETERS);
    if (!local || variable->function)
        g_ptr_array_add(scan->variables, variable);
}

static void read_node(struct scan *scan, void *made)
{
    di_node node = *(di_node *)made;
    LLVMMetadataKind kind = di_kind(node);
    if (kind == LLVMDITemplateValueParameterMetadataKind && di_constant(di_part(node, DI_EXTRA)))
        g_ptr_array_add(scan->template_values, di_constant(di_part(node, DI_EXTRA)));
    if (di_is_type(node))
        read_type(scan, made);
    else if (kind == LLVMDISubprogramMetadataKind)
        read_function(scan, made);
    else if (kind == LLVMDILocalVariableMetadataKind || kind == LLVMDIGlobalVariableMetadataKind)
        read_variable(scan, made, kind == LLVMDILocalVariableMetadataKind);
    else if (kind == LLVMDICompileUnitMetadataKind)
        VISIT_PARTS(scan, node, DI_ENUMS, DI_RETAINED, DI_GLOBALS, DI_IMPORTS);
    else if (kind != LLVMMDTupleMetadataKind)
        VISIT_PARTS(scan, node, DI_SCOPE, DI_TYPE, DI_ENTITY, DI_EXTRA);
    else
        EACH_OPERAND(element, node)
            source_visit(scan, element.node);
}

void source_settle(struct scan *scan)
{
    while (scan->pending->len)
        read_node(scan, g_ptr_array_steal_index_fast(scan->pending, scan->pending->len - 1));
}

const char *source_qualify(struct scan *scan, di_node node, const char *name)
{
    return identity_qualify(scan->graph, scope_around(scan, node, 0), name);
}

const char *source_variable_name(struct scan *scan, di_node variable)
{
    /* A static member's class is the scope of its declaration only. */
    di_node declaration = di_part(variable, DI_DECLARATION);
    const char *name = di_text(variable, DI_NAME);
    return name ? source_qualify(scan, declaration ? declaration : variable, name) : NULL;
}
