/* Class hierarchies, vtables and virtual calls, as the Itanium C++ ABI has them.
 *
 * A class has one array for each of its parts with a vtable pointer, which points at the first
 * function. For `struct D : A, B`, where B lies at byte 8:
 *
 *     _ZTV1D = { [0, RTTI, D::f, D::g], [-8, RTTI, thunk to D::g] }
 *
 * A virtual call loads the vtable pointer from the object, loads a slot, and passes the object. */
#include "common/each.h"
#include "model/graph/members.h"
#include "model/name.h"
#include "worker/llvm/calls/writer.h"
#include "worker/llvm/ir/walk.h"

#include <string.h>

enum { DEEPEST_OBJECT = 32 };

static bool has_vtable(const struct type_node *record)
{
    return di_part(record->origin, DI_VTABLE_HOLDER) != NULL;
}

static void add_fact(struct call_writer *writer, struct hierarchy_record fact, const char *text)
{
    fact.text = pack_add_text(&writer->pack, text);
    pack_add(&writer->pack, CALLS_CLASSES, &fact);
}

static void record_class(struct call_writer *writer, const struct type_node *class)
{
    add_fact(writer, (struct hierarchy_record){class->ir_name, .fact = CLASS_DEFINED},
             class->qualified_name);
    EACH_RECORD(const struct node_member, member, class->members, class->member_count) {
        const struct type_node *base = node_bare(member->type);
        if ((member->kind != MEMBER_BASE && member->kind != MEMBER_VIRTUAL_BASE) ||
            !node_is_record(base) || (base->flags & TYPE_DEFINED && !has_vtable(base)))
            continue;
        gint32 offset = member->kind == MEMBER_BASE ? member->bit_offset / 8 : ANY_OFFSET;
        add_fact(
            writer,
            (struct hierarchy_record){class->ir_name, base->ir_name, offset, .fact = CLASS_BASE},
            NULL);
    }
    for (const struct virtual_method *method = class->virtuals; method; method = method->next)
        if (method->slot != UNKNOWN)
            add_fact(writer,
                     (struct hierarchy_record){class->ir_name, .slot = method->slot + 1,
                                               .fact = CLASS_METHOD},
                     method->name);
}

/* A module that only declares the record still calls through its members. */
static void record_pointers(struct call_writer *writer, const struct type_node *record)
{
    EACH_RECORD(const struct node_member, member, record->members, record->member_count) {
        const struct type_node *class = node_pointee(member->type);
        if (member->kind == MEMBER_FIELD && node_is_record(class) &&
            (!(class->flags & TYPE_DEFINED) || has_vtable(class)))
            add_fact(writer,
                     (struct hierarchy_record){class->ir_name,
                                               member_cell_key(record->ir_name, member->bit_offset),
                                               .fact = CLASS_POINTER},
                     class->qualified_name);
    }
}

void record_classes(struct call_writer *writer)
{
    EACH_POINTER(const struct type_node, type, writer->scan->graph->types) {
        if (type->shape != SHAPE_RECORD || !(type->flags & TYPE_DEFINED))
            continue;
        /* The instances of a template share their cells. */
        if (type->identifier && type->qualified_name && !strchr(type->qualified_name, '<') &&
            !writer->scan->graph->is_rust)
            record_pointers(writer, type);
        if (!has_vtable(type))
            continue;
        writer->has_classes = true;
        record_class(writer, type);
    }
    EACH_FUNCTION(function, writer->scan->module)
        writer->has_classes |= g_str_has_prefix(ir_name(function), "_Z");
    writer->has_classes &= !writer->scan->graph->is_rust;
}

/* Only offsets and the type information come before the first function. */
static int first_slot(LLVMValueRef array)
{
    for (int i = 2; i < LLVMGetNumOperands(array); i++)
        if (function_behind(LLVMGetOperand(array, i)) ||
            LLVMIsAGlobalVariable(LLVMGetOperand(array, i - 1)))
            return i;
    return LLVMGetNumOperands(array);
}

static void record_entries(struct call_writer *writer, hash_id class, LLVMValueRef array)
{
    int first = first_slot(array);
    for (int i = first; i < LLVMGetNumOperands(array); i++) {
        LLVMValueRef function = LLVMGetOperand(array, i), to_top = LLVMGetOperand(array, first - 2);
        long long offset = 0;
        if (ir_opcode(to_top) == LLVMIntToPtr)
            ir_constant(LLVMGetOperand(to_top, 0), &offset);
        if (function_behind(function) && has_entity(function) &&
            !g_str_has_prefix(ir_name(function), "__cxa_"))
            add_fact(writer,
                     (struct hierarchy_record){class, entity_of(writer, function),
                                               (gint32)(0 - (guint32)offset), i - first + 1,
                                               .fact = CLASS_ENTRY},
                     NULL);
    }
}

/* A local class is known to the debug info by its own name alone. */
static hash_id class_of_vtable(const char *symbol)
{
    static const char prefix[] = "vtable for ";
    g_autofree char *text = demangle(symbol, false);
    if (!g_str_has_prefix(text, prefix))
        return 0;
    g_autofree char *last = g_str_has_prefix(symbol, "_ZTVZ") ? name_last_part(text) : NULL;
    return id_of_ir_name(last ?: text + strlen(prefix));
}

bool record_vtable(struct call_writer *writer, LLVMValueRef global)
{
    const char *symbol = ir_name(global);
    LLVMValueRef arrays = LLVMIsAConstantStruct(LLVMGetInitializer(global));
    if (!arrays || (!g_str_has_prefix(symbol, "_ZTV") && !g_str_has_prefix(symbol, "_ZTC")))
        return false;
    hash_id class = class_of_vtable(symbol);
    if (has_entity(global))
        entity_flag(writer, global, ENTITY_VTABLE);
    for (int i = 0; i < LLVMGetNumOperands(arrays); i++)
        if (LLVMIsAConstantArray(LLVMGetOperand(arrays, i)))
            record_entries(writer, class, LLVMGetOperand(arrays, i));
    return true;
}

/* The class whose vtable pointer lies at the offset: the record itself, or one of its fields. */
static const struct type_node *class_at(struct type_node *record, gint64 *offset, int depth)
{
    if (!node_is_record(record) || *offset < 0 || depth > DEEPEST_OBJECT)
        return NULL;
    if (!(record->flags & TYPE_DEFINED))
        return record;
    struct member_span near = members_near(record, *offset, 1);
    EACH_RECORD(const struct node_member, member, near.first, near.count) {
        if (!member_overlaps(record, member, *offset, 1))
            continue;
        gint64 inner = *offset;
        const struct type_node *class = class_at(member_enter(member, &inner), &inner, depth + 1);
        if (member->kind == MEMBER_VPTR || (class && member->kind == MEMBER_BASE && inner == 0 &&
                                            class == node_bare(member->type)))
            return has_vtable(record) ? record : class;
        if (class) {
            *offset = inner;
            return class;
        }
    }
    return *offset == 0 && has_vtable(record) ? record : NULL;
}

static void describe_object(struct call_writer *writer, LLVMValueRef object,
                            struct site_record *site)
{
    struct places places;
    trace_pointer(&writer->tracer, object, NULL, &places);
    EACH_RECORD(const struct place, place, places.found, (size_t)places.count) {
        gint64 offset = place->indexed ? 0 : place->offset;
        const struct type_node *class = class_at(place->type, &offset, 0);
        /* A virtual base is found by an offset that is read from the vtable. */
        if (!class || (place->indexed && class != place->type))
            continue;
        site->class = class->ir_name;
        site->via = pack_add_text(&writer->pack, class->qualified_name);
        site->offset = place->indexed ? ANY_OFFSET : offset / 8;
        return;
    }
    struct cell_set sources;
    cell_set_init(&sources);
    sources_of(writer, object, 0, &sources);
    if (sources.count == 1 && cell_at(writer, sources.cells[0])->kind == CELL_MEMBER)
        site->cell = sources.cells[0];
}

/* Whether the debug info has a pointer of the program's own there, as in `o->ops->read(o)`. */
static bool is_declared_pointer(struct call_writer *writer, LLVMValueRef load)
{
    const struct type_node *type = trace_scalar(&writer->tracer, LLVMGetOperand(load, 0), load);
    const struct type_node *slot = type ? type->base : NULL;
    return type && !(slot && g_strcmp0(slot->name, "__vtbl_ptr_type") == 0);
}

bool describe_virtual_call(struct call_writer *writer, LLVMValueRef call, struct site_record *site)
{
    LLVMValueRef entry = LLVMIsALoadInst(LLVMGetCalledValue(call));
    if (!writer->has_classes || !entry)
        return false;
    LLVMValueRef vtable = LLVMGetOperand(entry, 0);
    long long index = 0;
    if (ir_opcode(vtable) == LLVMGetElementPtr) {
        if (LLVMGetNumOperands(vtable) != 2 || !ir_constant(LLVMGetOperand(vtable, 1), &index))
            return false;
        index = (gint32)index *
                (gint64)(guint16)LLVMABISizeOfType(writer->scan->layout,
                                                   LLVMGetGEPSourceElementType(vtable)) *
                8 / writer->pointer_bits;
        vtable = LLVMGetOperand(vtable, 0);
    }
    if (!LLVMIsALoadInst(vtable) || index < 0)
        return false;

    /* The place for a large result comes before the object. */
    LLVMValueRef object = LLVMGetOperand(vtable, 0);
    unsigned count = LLVMGetNumArgOperands(call);
    bool passed = (count > 0 && LLVMGetOperand(call, 0) == object) ||
                  (count > 1 && LLVMGetOperand(call, 1) == object);
    if (!passed)
        return false;
    describe_object(writer, object, site);
    if (!site->class && is_declared_pointer(writer, vtable))
        return false;
    site->slot = index + 1;
    return true;
}
