#include "worker/llvm/scan/identity.h"

#include <string.h>

#define ANONYMOUS_NAMESPACE "(anonymous namespace)"

struct scope {
    const char *name; /* NULL at the top level */
    bool local;
};

enum type_kind identity_kind(const struct source_type *type)
{
    switch (type->tag) {
    case DW_TAG_class_type:
        return TYPE_CLASS;
    case DW_TAG_union_type:
        return TYPE_UNION;
    case DW_TAG_enumeration_type:
        return TYPE_ENUM;
    default:
        return TYPE_STRUCT;
    }
}

/* Clang spells a lambda in a template argument as "(lambda at ./../w.h:1:59)". Only the file's own
 * name is the same from every module and in every checkout. */
static const char *without_folders(struct scan *scan, const char *name)
{
    if (!strchr(name, '/'))
        return name;
    GString *plain = g_string_new(NULL);
    for (const char *at; (at = strstr(name, " at "));) {
        const char *path = at + strlen(" at "), *colon = strchrnul(path, ':');
        const char *slash = memrchr(path, '/', colon - path);
        g_string_append_len(plain, name, path - name);
        name = slash ? slash + 1 : path;
    }
    return scan_keep(scan, g_string_free(g_string_append(plain, name), false));
}

static const char *join(struct scan *scan, const struct scope *scope, const char *name)
{
    name = without_folders(scan, name);
    return scope->name ? scan_keep(scan, g_strconcat(scope->name, "::", name, NULL)) : name;
}

static const char *own_scope_name(struct scan *scan, di_node node)
{
    const char *name = di_text(node, DI_NAME);
    const struct source_type *type = source_type(scan, node);
    if (name)
        return name;
    if (type && type->naming_typedef)
        return type->naming_typedef->name;
    if (type)
        return scan_keep(scan,
                         g_strdup_printf("(anonymous %s)", type_kind_name(identity_kind(type))));
    return di_kind(node) == LLVMDINamespaceMetadataKind ? ANONYMOUS_NAMESPACE : NULL;
}

static const struct scope *scope_of(struct scan *scan, di_node node, int depth)
{
    static const struct scope top = {0};
    if (!node || depth > DEEPEST_TYPE)
        return &top;
    struct scope *scope = g_hash_table_lookup(scan->scopes, node);
    if (scope)
        return scope;
    const struct scope *outer = scope_of(scan, di_part(node, DI_SCOPE), depth + 1);
    const char *name = own_scope_name(scan, node);
    scope = SCAN_NEW(scan, struct scope, 1);
    scope->name = name ? join(scan, outer, name) : outer->name;
    scope->local = outer->local || di_kind(node) == LLVMDISubprogramMetadataKind;
    g_hash_table_insert(scan->scopes, node, scope);
    return scope;
}

const char *identity_qualify(struct scan *scan, di_node node, const char *name)
{
    return join(scan, scope_of(scan, di_part(node, DI_SCOPE), 0), name);
}

const char *identity_variable_name(struct scan *scan, di_node variable)
{
    /* A static member's class is the scope of its declaration only. */
    di_node declaration = di_part(variable, DI_DECLARATION);
    const char *name = di_text(variable, DI_NAME);
    return name ? identity_qualify(scan, declaration ? declaration : variable, name) : NULL;
}

/* The earliest typedef that stands directly for a record or enum without a name gives it one. */
static void offer_name(struct source_type *alias)
{
    struct source_type *type = alias->base;
    for (int depth = 0; type && type->shape == SHAPE_QUALIFIED && depth < DEEPEST_TYPE; depth++)
        type = type->base;
    if (!alias->name || !type || type->shape < SHAPE_RECORD || type->name)
        return;
    LLVMMetadataRef offered = alias->node;
    /* A template's `typedef T value_type` or a `typeof` elsewhere is not the type's own name. */
    if (di_part(alias->node, DI_SCOPE) != di_part(type->node, DI_SCOPE) ||
        LLVMDIScopeGetFile(offered) != LLVMDIScopeGetFile(type->node))
        return;
    const struct source_type *rival = type->naming_typedef;
    int order = rival ? COMPARE(LLVMDITypeGetLine(offered), LLVMDITypeGetLine(rival->node)) : -1;
    if (order < 0 || (order == 0 && strcmp(alias->name, rival->name) < 0))
        type->naming_typedef = alias;
}

static void index_record(struct scan *scan, hash_id name, struct source_type *type)
{
    GSList *same = g_hash_table_lookup(scan->records_by_name, ID_KEY(name));
    GSList *entry = SCAN_NEW(scan, GSList, 1);
    *entry = (GSList){type, same};
    g_hash_table_insert(scan->records_by_name, ID_KEY(name), entry);
}

const GSList *identity_records_named(struct scan *scan, hash_id ir_name)
{
    return g_hash_table_lookup(scan->records_by_name, ID_KEY(ir_name));
}

static enum id_space name_space(const struct source_type *type)
{
    if (type->naming_typedef)
        return ID_TYPEDEF_NAME;
    if (type->shape == SHAPE_ENUM)
        return ID_ENUM_NAME;
    return type->tag == DW_TAG_union_type ? ID_UNION_NAME : ID_RECORD_NAME;
}

static void name_type(struct scan *scan, struct source_type *type)
{
    const char *name = type->naming_typedef ? type->naming_typedef->name : type->name;
    if (!name) {
        type->ir_name = id_of_ir_name("anon");
        return;
    }
    const struct scope *scope = scope_of(scan, di_part(type->node, DI_SCOPE), 0);
    type->qualified_name = join(scan, scope, name);
    if (type->shape == SHAPE_TYPEDEF) {
        /* Clang 22 may put a template's typedef in the scope of any of its instances. */
        type->spelled_name =
            di_is_type(di_part(type->node, DI_SCOPE)) || scope->local ? name : type->qualified_name;
        return;
    }
    type->flags |= (scope->local ? TYPE_LOCAL : 0) |
                   (type->naming_typedef ? TYPE_TYPEDEF_NAMED : 0) |
                   (strstr(type->qualified_name, ANONYMOUS_NAMESPACE) ? TYPE_INTERNAL : 0);
    type->key = id_add_text(name_space(type), type->qualified_name);
    type->ir_name = id_of_ir_name(scope->local ? name : type->qualified_name);
}

/* Whether the type's name depends on one that other modules cannot share, as in Box<Local>. */
static bool has_private_argument(struct scan *scan, di_node parameters, int depth)
{
    if (depth > 8)
        return false;
    EACH_OPERAND(parameter, parameters) {
        unsigned how;
        const struct source_type *argument =
            source_target(source_type(scan, di_part(parameter.node, DI_TYPE)), &how);
        di_node nested = argument ? di_part(argument->node, DI_TEMPLATE_PARAMETERS)
                                  : di_part(parameter.node, DI_EXTRA);
        if ((argument && (!argument->qualified_name || argument->flags & TYPE_LOCAL)) ||
            has_private_argument(scan, nested, depth + 1))
            return true;
    }
    return false;
}

void identity_assign(struct scan *scan)
{
    g_autoptr(GHashTable) definitions = id_table_new(NULL);
    EACH_POINTER(struct source_type, type, scan->types)
        if (type->shape == SHAPE_TYPEDEF)
            offer_name(type);
    EACH_POINTER(struct source_type, type, scan->types) {
        name_type(scan, type);
        if (type->shape != SHAPE_RECORD)
            continue;
        if (type->flags & TYPE_DEFINED)
            g_hash_table_insert(definitions, ID_KEY(type->key), type);
        index_record(scan, type->ir_name, type);
        const char *identifier = di_text(type->node, DI_IDENTIFIER);
        if (identifier)
            index_record(scan, id_of_ir_name(identifier), type);
        const char *in_crate =
            scan->is_rust && type->qualified_name ? strstr(type->qualified_name, "::") : NULL;
        if (in_crate) {
            type->ir_name_in_crate = id_of_ir_name(in_crate + strlen("::"));
            index_record(scan, type->ir_name_in_crate, type);
        }
    }
    EACH_POINTER(struct source_type, type, scan->types) {
        if (type->shape != SHAPE_RECORD || !type->qualified_name)
            continue;
        if (!(type->flags & TYPE_DEFINED))
            type->definition = g_hash_table_lookup(definitions, ID_KEY(type->key));
        else if (has_private_argument(scan, di_part(type->node, DI_TEMPLATE_PARAMETERS), 0))
            type->flags |= TYPE_INTERNAL;
    }
}

/* A hash of all that spelling.c prints for the type. */
static hash_id hash_spelling(struct scan *scan, struct source_type *type)
{
    if (!type)
        return 0;
    if (type->shape >= SHAPE_RECORD)
        return identity_key(scan, type);
    if (type->spelling || scan->depth > DEEPEST_TYPE)
        return type->spelling;
    scan->depth++;
    hash_id hash = id_add_text(type->tag, type->spelled_name ? type->spelled_name : type->name);
    hash = id_add_number(hash, hash_spelling(scan, type->base));
    if (type->tag == DW_TAG_ptr_to_member_type)
        hash = id_add_number(hash,
                             hash_spelling(scan, source_type(scan, di_part(type->node, DI_EXTRA))));
    EACH_RECORD(struct source_member, part, type->members, type->member_count)
        hash = id_add_number(hash, hash_spelling(scan, part->type) + part->bit_size + type->vector);
    scan->depth--;
    return type->spelling = hash;
}

/* In bytes; 0 for a record, whose alignment may be known only to another module. */
static unsigned natural_align(struct scan *scan, struct source_type *type)
{
    unsigned asked = 0;
    for (int depth = 0; type && depth < DEEPEST_TYPE; depth++, type = type->base) {
        if (type->shape == SHAPE_RECORD)
            return asked;
        asked = MAX(asked, type->align);
        const struct source_type *atomic =
            type->tag == DW_TAG_atomic_type ? source_bare(type) : NULL;
        if (atomic && atomic->bit_size > 8 &&
            atomic->bit_size <= 128) /* rounded up to a power of 2 */
            asked = MAX(asked, 1U << g_bit_storage(atomic->bit_size / 8 - 1));
        if (type->vector)
            return MAX(asked, type->bit_size / 8);
        if (type->shape == SHAPE_POINTER)
            return MAX(asked, LLVMPointerSize(scan->layout));
        if (type->shape == SHAPE_BASIC || type->shape == SHAPE_ENUM)
            break;
    }
    if (!type || type->bit_size < 8)
        return MAX(asked, 1);
    const char *name = type->name && type->shape == SHAPE_BASIC ? type->name : "";
    bool is_complex = strcasestr(name, "complex");
    unsigned bits = MIN(type->bit_size >> is_complex, strstr(name, "_BitInt") ? 64 : 128);
    LLVMTypeRef like = bits == 128 ? LLVMFP128TypeInContext(scan->context)
                                   : LLVMIntTypeInContext(scan->context, bits == 96 ? 32 : bits);
    return MAX(asked, LLVMABIAlignmentOfType(scan->layout, like));
}

struct member_record identity_member(struct scan *scan, const struct source_member *member)
{
    struct member_record record = {
        .kind = member->kind, .bit_offset = member->bit_offset, .bit_size = member->bit_size};
    struct source_type *type = member->type;
    if (!type)
        return record;
    if (!type->as_member.known) {
        struct source_type *target = source_target(type, &type->as_member.flags);
        type->as_member.target = target ? identity_key(scan, target) : 0;
        type->as_member.align = natural_align(scan, type);
        type->as_member.known = true;
    }
    record.target = type->as_member.target;
    record.align = MAX(type->as_member.align, member->align);
    record.flags = type->as_member.flags | (member->bit_field ? MEMBER_BIT_FIELD : 0) |
                   (member->align > type->as_member.align ? MEMBER_ALIGNED : 0);
    return record;
}

static hash_id hash_type(struct scan *scan, struct source_type *type)
{
    guint64 head[] = {identity_kind(type), type->bit_size, type->align,
                      type->flags & (TYPE_NOT_POD | TYPE_VARIANT)};
    hash_id hash = id_add_bytes(ID_TYPE, head, sizeof head);
    EACH_RECORD(struct source_member, member, type->members, type->member_count) {
        struct member_record record = identity_member(scan, member);
        guint64 parts[] = {id_of_text(member->name),
                           member->value ? id_of_text(member->value) : 0,
                           hash_spelling(scan, member->type),
                           record.bit_offset,
                           record.bit_size,
                           (guint64)record.align << 16 | record.flags << 8 | record.kind};
        hash = id_add_bytes(hash, parts, sizeof parts);
    }
    return hash;
}

hash_id identity_id(struct scan *scan, struct source_type *type)
{
    if (type->id || scan->depth > DEEPEST_TYPE)
        return type->id;
    if (!(type->flags & TYPE_DEFINED)) {
        guint64 parts[] = {type->key, identity_kind(type), type->bit_size, type->flags};
        return type->id = id_add_bytes(ID_DECLARED_TYPE, parts, sizeof parts);
    }
    type->id = ID_TYPE; /* what a type without a name hashes as inside itself */
    scan->depth++;
    hash_id nameless = hash_type(scan, type);
    scan->depth--;
    type->nameless = type->naming_typedef ? nameless : 0;
    guint64 parts[] = {type->key, type->flags};
    return type->id = type->key ? id_add_bytes(nameless, parts, sizeof parts) : nameless;
}

hash_id identity_key(struct scan *scan, struct source_type *type)
{
    return type->key ? type->key : identity_id(scan, type);
}

hash_id identity_subject(struct scan *scan, struct source_type *type)
{
    return type->flags & TYPE_DEFINED ? identity_id(scan, type) : identity_key(scan, type);
}
