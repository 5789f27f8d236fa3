#include "worker/llvm/scan/type_facts.h"

#include "worker/llvm/scan/identity.h"
#include "worker/llvm/scan/spelling.h"

static void write_member(struct scan *scan, const struct source_member *member)
{
    struct pack_builder *shared = &scan->shared;
    struct member_record record = identity_member(scan, member);
    record.name = pack_add_text(shared, member->name);
    record.value = pack_add_text(shared, member->value);
    if (member->kind != MEMBER_ENUMERATOR) {
        g_autoptr(GString) before = g_string_new(NULL), after = g_string_new(NULL),
                           resolved = g_string_new(NULL), resolved_after = g_string_new(NULL);
        spell_type(scan, member->type, false, before, after);
        spell_type(scan, member->type, true, resolved, resolved_after);
        record.type_before = pack_add_text(shared, before->str);
        record.type_after = pack_add_text(shared, after->str);
        g_string_append(before, after->str);
        g_string_append(resolved, resolved_after->str);
        if (!g_string_equal(before, resolved))
            record.resolved_type = pack_add_text(shared, resolved->str);
    }
    pack_add(shared, SHARED_MEMBERS, &record);
}

static void write_type(struct scan *scan, struct source_type *type)
{
    bool defined = type->flags & TYPE_DEFINED;
    struct type_record record = {
        .id = type->id,
        .key = identity_key(scan, type),
        .nameless = type->nameless,
        .ir_name = type->ir_name,
        .bit_size = defined || type->bit_size ? type->bit_size : UNKNOWN,
        .name = pack_add_text(&scan->shared, type->qualified_name),
        .align = defined ? type->align : 0,
        .first_member = scan->shared.sections[SHARED_MEMBERS]->len,
        .member_count = defined ? type->member_count : 0,
        .kind = identity_kind(type),
        .flags = type->flags,
    };
    EACH_RECORD(struct source_member, member, type->members, record.member_count)
        write_member(scan, member);
    pack_add(&scan->shared, SHARED_TYPES, &record);
}

void type_facts_define(struct scan *scan, hash_id type, const struct source_file *file,
                       unsigned line)
{
    struct definition_record record = {0, type, file ? file->id : 0, file ? line : 0};
    record.id = id_add_bytes(ID_DEFINITION, &record, sizeof record);
    if (scan_hold(scan, record.id))
        pack_add(&scan->shared, SHARED_DEFINITIONS, &record);
}

static void write_typedef(struct scan *scan, struct source_type *alias)
{
    struct source_type *type = source_bare(alias);
    if (!alias->name || !type || type->shape < SHAPE_RECORD)
        return;
    struct typedef_record record = {.target = identity_subject(scan, type)};
    record.id = id_add_text(id_add_number(ID_TYPEDEF, record.target), alias->qualified_name);
    if (scan_hold(scan, record.id)) {
        record.name = pack_add_text(&scan->shared, alias->qualified_name);
        pack_add(&scan->shared, SHARED_TYPEDEFS, &record);
    }
}

void type_facts_write(struct scan *scan)
{
    EACH_POINTER(struct source_type, type, scan->types) {
        if (type->shape == SHAPE_TYPEDEF) {
            write_typedef(scan, type);
        } else if (!type->definition) {
            LLVMMetadataRef node = type->node;
            if (scan_first_sending(scan, identity_id(scan, type)))
                write_type(scan, type);
            type_facts_define(scan, type->id, scan_file(scan, LLVMDIScopeGetFile(node)),
                              LLVMDITypeGetLine(node));
        }
    }
}
