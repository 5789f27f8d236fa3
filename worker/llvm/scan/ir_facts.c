#include "worker/llvm/scan/ir_facts.h"

#include <string.h>

#include "worker/llvm/ir/context.h"
#include "worker/llvm/scan/ir_structs.h"
#include "worker/llvm/scan/source.h"

static void print_type(struct scan *scan, LLVMTypeRef type, GString *out);

static void print_body(struct scan *scan, LLVMTypeRef type, GString *out)
{
    bool packed = LLVMIsPackedStruct(type);
    unsigned count = LLVMCountStructElementTypes(type);
    g_string_append(out, packed ? "<{" : "{");
    for (unsigned i = 0; i < count; i++) {
        g_string_append(out, i ? ", " : " ");
        print_type(scan, LLVMStructGetTypeAtIndex(type, i), out);
    }
    g_string_append_printf(out, "%s}%s", count ? " " : "", packed ? ">" : "");
}

/* As LLVM prints it, but without numeric suffixes, and with numbered structs spelled out. */
static void print_type(struct scan *scan, LLVMTypeRef type, GString *out)
{
    if (LLVMGetTypeKind(type) == LLVMArrayTypeKind) {
        g_string_append_printf(out, "[%" G_GUINT64_FORMAT " x ", LLVMGetArrayLength2(type));
        print_type(scan, LLVMGetElementType(type), out);
        g_string_append_c(out, ']');
        return;
    }
    const struct ir_struct *ir = ir_struct_of(scan, type);
    if (!ir) {
        g_autofree char *text = ir_take_message(LLVMPrintTypeToString(type));
        g_string_append(out, text);
    } else if (!ir->name) {
        print_body(scan, type, out);
    } else {
        bool plain = !ir->name[strspn(ir->name, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "._-")];
        g_string_append_printf(out, plain ? "%%%s" : "%%\"%s\"", ir->name);
    }
}

static void write_ir_type(struct scan *scan, const struct ir_struct *ir)
{
    struct ir_type_record record = {ir->id, ir->bit_size < 0 ? UNKNOWN : ir->bit_size / 8,
                                    pack_add_text(&scan->builder.shared, ir->name), 0, 0};
    if (ir->bit_size != UNKNOWN && !LLVMIsPackedStruct(ir->type))
        record.align = LLVMABIAlignmentOfType(scan->layout, ir->type);
    if (!LLVMIsOpaqueStruct(ir->type)) {
        g_autoptr(GString) body = g_string_new(NULL);
        print_body(scan, ir->type, body);
        record.body = pack_add_text(&scan->builder.shared, body->str);
    }
    pack_add(&scan->builder.shared, SHARED_IR_TYPES, &record);
}

static void write_sighting(struct scan *scan, const struct ir_struct *ir, hash_id source)
{
    guint64 parts[] = {ir->id, source, id_of_text(ir->spelling)};
    struct sighting_record record = {id_add_bytes(ID_SIGHTING, parts, sizeof parts), ir->id, source,
                                     0, 0};
    if (builder_hold(&scan->builder, record.id)) {
        record.spelling = pack_add_text(&scan->builder.shared, ir->spelling);
        pack_add(&scan->builder.shared, SHARED_SIGHTINGS, &record);
    }
}

static struct written_member element_of(struct scan *scan, const struct ir_struct *ir,
                                        unsigned position)
{
    LLVMTypeRef type = LLVMStructGetTypeAtIndex(ir->type, position);
    const struct ir_struct *inner = ir_struct_of(scan, type);
    struct member_record record = {
        .target = inner && inner->name ? ir_struct_subject(inner) : 0,
        .bit_offset = LLVMOffsetOfElement(scan->layout, ir->type, position) * 8,
        .bit_size = LLVMABISizeOfType(scan->layout, type) * 8,
        .align = LLVMABIAlignmentOfType(scan->layout, type),
        .flags = LLVMGetTypeKind(type) == LLVMArrayTypeKind ? MEMBER_ARRAY : 0,
    };
    GString *spelling = g_string_new(NULL);
    print_type(scan, type, spelling);
    struct verbatim text = {graph_keep(scan->graph, g_string_free(spelling, false)), "", NULL};
    return (struct written_member){
        record, .type = node_verbatim(scan->graph, text, record.target, record.flags, UNKNOWN)};
}

static enum type_kind kind_of(const struct ir_struct *ir)
{
    if (g_str_has_prefix(ir->name, "union."))
        return TYPE_UNION;
    return g_str_has_prefix(ir->name, "class.") ? TYPE_CLASS : TYPE_STRUCT;
}

static void write_as_type(struct scan *scan, const struct ir_struct *ir)
{
    hash_id id = ir_struct_subject(ir);
    builder_define(&scan->builder, id, NULL, 0);
    if (!builder_first_sending(&scan->builder, id))
        return;
    bool sized = ir->bit_size != UNKNOWN;
    struct type_record record = {
        .id = id,
        .key = id,
        .nameless = ir->id,
        .ir_name = ir->ir_name,
        .bit_size = ir->bit_size,
        .name = strcmp(ir->bare, "anon") != 0 ? pack_add_text(&scan->builder.shared, ir->bare) : 0,
        .kind = kind_of(ir),
        .flags = TYPE_FROM_IR | (sized ? TYPE_DEFINED : 0),
    };
    g_autoptr(GArray) members = ARRAY_OF(struct written_member);
    for (unsigned i = 0; sized && i < LLVMCountStructElementTypes(ir->type); i++) {
        struct written_member element = element_of(scan, ir, i);
        g_array_append_val(members, element);
    }
    builder_add_type(&scan->builder, record, members);
}

void ir_facts_write(struct scan *scan)
{
    EACH_POINTER(const struct ir_struct, ir, scan->ir_struct_list) {
        if (builder_first_sending(&scan->builder, ir->id))
            write_ir_type(scan, ir);
        for (const GSList *at = ir->sources; at; at = at->next)
            write_sighting(scan, ir, identity_subject(scan->graph, at->data));
        if (!ir->sources)
            write_sighting(scan, ir, 0);
        if (!ir->sources && ir->name && !ir->is_base)
            write_as_type(scan, ir);
    }
}
