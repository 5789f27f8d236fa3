#include "worker/llvm/scan/ir_structs.h"

#include <string.h>

#include "model/name.h"
#include "worker/llvm/ir/context.h"
#include "worker/llvm/scan/source.h"

#define BASE_SUFFIX ".base"
#define FRAME_SUFFIX ".Frame"

static hash_id hash_element(struct scan *scan, LLVMTypeRef type)
{
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    switch (kind) {
    case LLVMStructTypeKind:
        return ir_struct_of(scan, type)->id;
    case LLVMArrayTypeKind:
        return id_add_number(hash_element(scan, LLVMGetElementType(type)),
                             LLVMGetArrayLength2(type));
    case LLVMIntegerTypeKind:
        return id_add_number(kind, LLVMGetIntTypeWidth(type));
    case LLVMPointerTypeKind:
        return id_add_number(kind, LLVMGetPointerAddressSpace(type));
    default: {
        g_autofree char *text = ir_take_message(LLVMPrintTypeToString(type));
        return id_of_text(text);
    }
    }
}

static void name_struct(struct scan *scan, struct ir_struct *ir)
{
    const char *spelling = LLVMIsLiteralStruct(ir->type) ? NULL : LLVMGetStructName(ir->type);
    if (!spelling || !*spelling)
        return;
    ir->spelling = spelling;
    /* Clang numbers a repeated name before it adds ".base", and LLVM may number that again. */
    g_autofree char *name = name_without_suffix(spelling);
    ir->is_base = g_str_has_suffix(name, BASE_SUFFIX) && strchr(name, '.') != strrchr(name, '.');
    name[strlen(name) - (ir->is_base ? strlen(BASE_SUFFIX) : 0)] = '\0';
    const char *stem = graph_keep(scan->graph, name_without_suffix(name));
    ir->name = ir->is_base ? graph_keep(scan->graph, g_strconcat(stem, BASE_SUFFIX, NULL)) : stem;
    bool prefixed = g_str_has_prefix(stem, "struct.") || g_str_has_prefix(stem, "class.") ||
                    g_str_has_prefix(stem, "union.");
    ir->bare = prefixed ? strchr(stem, '.') + 1 : stem;
    ir->ir_name = id_of_ir_name(ir->bare);
    if (!prefixed && g_str_has_suffix(stem, FRAME_SUFFIX)) { /* of a coroutine */
        g_autofree char *described =
            g_strdup_printf("%.*s.coro_frame_ty", (int)(strlen(stem) - strlen(FRAME_SUFFIX)), stem);
        ir->ir_name = id_of_ir_name(described);
    }
}

static struct ir_struct *note_struct(struct scan *scan, LLVMTypeRef type)
{
    struct ir_struct *ir = GRAPH_NEW(scan->graph, struct ir_struct, 1);
    ir->type = type;
    g_hash_table_insert(scan->ir_structs, type, ir);
    g_ptr_array_add(scan->ir_struct_list, ir);
    name_struct(scan, ir);
    ir->bit_size =
        LLVMTypeIsSized(type) ? (gint64)LLVMABISizeOfType(scan->layout, type) * 8 : UNKNOWN;
    guint64 head[] = {id_of_text(ir->name), LLVMIsPackedStruct(type), ir->bit_size};
    hash_id id = id_add_bytes(ID_IR_TYPE, head, sizeof head);
    for (unsigned i = 0, count = LLVMCountStructElementTypes(type); i < count; i++)
        id = id_add_number(id, hash_element(scan, LLVMStructGetTypeAtIndex(type, i)));
    ir->id = id;
    return ir;
}

struct ir_struct *ir_struct_of(struct scan *scan, LLVMTypeRef type)
{
    LLVMTypeKind kind;
    while ((kind = LLVMGetTypeKind(type)) == LLVMArrayTypeKind)
        type = LLVMGetElementType(type);
    if (kind != LLVMStructTypeKind)
        return NULL;
    struct ir_struct *ir = g_hash_table_lookup(scan->ir_structs, type);
    return ir ? ir : note_struct(scan, type);
}

bool ir_struct_matches(const struct ir_struct *ir, const struct type_node *source)
{
    if (!node_is_record(source) || !ir->name ||
        (ir->ir_name != source->ir_name && ir->ir_name != source->ir_name_in_crate))
        return false;
    bool sizeless =
        ir->bit_size == UNKNOWN || (!(source->flags & TYPE_DEFINED) && !source->bit_size);
    return sizeless || ir->bit_size == source->bit_size ||
           (ir->is_base && ir->bit_size < source->bit_size);
}

static void tie_members(struct scan *scan, const struct ir_struct *ir,
                        const struct type_node *source)
{
    EACH_RECORD(struct node_member, member, source->members, source->member_count) {
        if (member->bit_offset < 0 || member->bit_offset > ir->bit_size ||
            !node_is_record(node_element(member->type)))
            continue;
        unsigned count = LLVMCountStructElementTypes(ir->type);
        guint64 offset = member->bit_offset / 8;
        /* Elements of size zero share their offset with the one after them. */
        for (unsigned at = count ? LLVMElementAtOffset(scan->layout, ir->type, offset) + 1 : 0;
             at-- > 0 && LLVMOffsetOfElement(scan->layout, ir->type, at) == offset;) {
            LLVMTypeRef element = LLVMStructGetTypeAtIndex(ir->type, at);
            const struct ir_struct *inner = ir_struct_of(scan, element);
            /* A union's one element is only one of its arms, but a name settles which. */
            if (inner && (inner->name || source->tag != TAG_UNION))
                ir_struct_tie(scan, element, member->type);
        }
    }
}

void ir_struct_tie(struct scan *scan, LLVMTypeRef type, struct type_node *source)
{
    struct ir_struct *ir = ir_struct_of(scan, type);
    /* A partly filled array is a literal struct of its elements and zeros. */
    bool spelled_out = ir && !ir->name && node_bare(source) != node_element(source);
    source = node_element(source);
    if (!ir || !node_is_record(source) || g_slist_find(ir->sources, source) ||
        (ir->name && !ir_struct_matches(ir, source)))
        return;
    GSList *entry = GRAPH_NEW(scan->graph, GSList, 1);
    *entry = (GSList){source, ir->sources};
    ir->sources = entry;
    if (spelled_out && ir->bit_size > source->bit_size)
        for (unsigned i = 0; i < LLVMCountStructElementTypes(ir->type); i++)
            ir_struct_tie(scan, LLVMStructGetTypeAtIndex(ir->type, i), source);
    else if (ir->bit_size != UNKNOWN)
        tie_members(scan, ir, source);
}

static struct type_node *only_match(struct scan *scan, const struct ir_struct *ir)
{
    struct type_node *found = NULL;
    for (const GSList *at = identity_records_named(scan->graph, ir->ir_name); at; at = at->next) {
        struct type_node *source = node_bare(at->data);
        if (!ir_struct_matches(ir, source))
            continue;
        if (found && identity_subject(scan->graph, found) != identity_subject(scan->graph, source))
            return NULL;
        found = source;
    }
    return found;
}

void ir_structs_tie_by_name(struct scan *scan)
{
    for (guint i = 0; i < scan->ir_struct_list->len; i++) {
        const struct ir_struct *ir = scan->ir_struct_list->pdata[i];
        /* "anon" is no name: its one match here may be a stranger of the same size. */
        if (ir->name && !ir->sources && strcmp(ir->bare, "anon") != 0)
            ir_struct_tie(scan, ir->type, only_match(scan, ir));
    }
}

struct type_node *ir_struct_source(const struct ir_struct *ir)
{
    return ir->name && ir->sources && !ir->sources->next ? ir->sources->data : NULL;
}

hash_id ir_struct_subject(const struct ir_struct *ir)
{
    return ir->name ? id_add_number(ID_TYPE, ir->id) : ir->id;
}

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
