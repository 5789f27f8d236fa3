/* From an address to the cells that it may be of.
 *
 *     struct ops { int (*open)(void); };
 *     struct file { long size; struct ops ops[2]; union { void (*done)(void); void *data; }; };
 *
 *     &f->ops[1].open    ops at 0: the nearest named record counts
 *     &f->done           file at 192, which is also the cell of `data`
 *     &f->size           no cell, but known to be data
 *     *slot              nothing is known, unless the type of `slot` says that it leads to data
 */
#include "common/each.h"
#include "model/graph/identity.h"
#include "model/graph/members.h"
#include "worker/llvm/calls/writer.h"
#include "worker/llvm/ir/walk.h"
#include "worker/llvm/scan/ir_structs.h"

enum { DEEPEST_CELL = 32, MOST_STEPS_DOWN = 1024 };

guint32 cell_of(struct call_writer *writer, struct cell_record cell, const char *label)
{
    guint64 parts[] = {cell.key, cell.entity, (guint64)cell.index << 8 | cell.kind};
    gpointer key = ID_KEY(id_add_bytes(0, parts, sizeof parts));
    guint32 position = GPOINTER_TO_UINT(g_hash_table_lookup(writer->cells, key));
    if (!position) {
        position = pack_add(&writer->pack, CALLS_CELLS, &cell) + 1;
        g_hash_table_insert(writer->cells, key, GUINT_TO_POINTER(position));
    }
    struct cell_record *kept =
        &g_array_index(writer->pack.sections[CALLS_CELLS], struct cell_record, position - 1);
    kept->holding = MAX(kept->holding, cell.holding);
    kept->shape = kept->shape ?: cell.shape;
    kept->label = kept->label ?: pack_add_text(&writer->pack, label);
    return position - 1;
}

const struct cell_record *cell_at(const struct call_writer *writer, guint32 position)
{
    return &g_array_index(writer->pack.sections[CALLS_CELLS], struct cell_record, position);
}

void cell_set_add(struct cell_set *set, guint32 cell, const char *name)
{
    set->is_known = true;
    for (guint i = 0; i < set->count; i++)
        if (set->cells[i] == cell)
            return;
    bool full = set->count == MOST_CELLS;
    set->count -= full ? 1 : 0;
    set->names[set->count] = full ? NULL : name;
    set->cells[set->count++] = full ? UNKNOWN_CELL : cell;
}

static void note_parameters(struct cell_set *set, pointees parameters)
{
    set->parameters =
        set->has_parameters ? pointees_shared(set->parameters, parameters) : parameters;
    set->has_parameters = true;
}

void cell_set_note_type(struct cell_set *set, struct type_node *type)
{
    if (type && holding_of(type) == HOLDS_FUNCTIONS && node_element(type)->tag != TAG_PTR_TO_MEMBER)
        note_parameters(set, pointees_of(node_pointee(node_element(type))));
}

guint32 number_of(struct call_writer *writer, LLVMValueRef value)
{
    guint32 number = GPOINTER_TO_UINT(g_hash_table_lookup(writer->numbers, value));
    if (!number) {
        number = g_hash_table_size(writer->numbers) + 1;
        g_hash_table_insert(writer->numbers, value, GUINT_TO_POINTER(number));
    }
    return number - 1;
}

enum cell_content holding_of(struct type_node *type)
{
    struct type_node *bare = node_element(type);
    if (!bare || node_is_record(bare))
        return HOLDS_ANYTHING;
    if (bare->shape != SHAPE_POINTER)
        return HOLDS_DATA;
    const struct type_node *pointee = node_bare(bare->base);
    if (!pointee)
        return HOLDS_ANYTHING;
    return pointee->shape == SHAPE_FUNCTION ? HOLDS_FUNCTIONS : HOLDS_DATA;
}

/* Programs do keep functions in numbers and in `char *`, but not in pointers to their structs. */
static void add_data(struct cell_set *set, struct type_node *type)
{
    set->is_known = true;
    set->has_data |= !node_is_record(node_pointee(node_element(type)));
}

void cell_set_add_declared(struct call_writer *writer, struct cell_set *set,
                           struct cell_record cell, struct type_node *type, const char *name)
{
    cell.holding = type ? holding_of(type) : cell.holding;
    cell_set_note_type(set, type);
    if (cell.holding == HOLDS_DATA)
        add_data(set, type);
    else
        cell_set_add(set, cell_of(writer, cell, NULL), name);
}

/* The way down from the nearest named record. */
struct way_down {
    hash_id record; /* 0 when there is none */
    const char *name;
    gint64 offset;
    const struct node_member *members[DEEPEST_CELL];
    int depth;
};

struct cell_search {
    struct call_writer *writer;
    struct cell_set *set;
    int steps;
    bool is_indexed; /* a variable offset follows, which only an array explains */
};

static const char *label_of(struct call_writer *writer, const struct way_down *way)
{
    GString *label = g_string_new(way->name);
    for (int i = 0; i < way->depth; i++)
        if (way->members[i]->name)
            g_string_append(g_string_append(label, label->len ? "." : ""), way->members[i]->name);
    return graph_keep(writer->scan->graph, g_string_free(label, false));
}

/* Typedefs and qualifiers make no difference. */
static hash_id hash_shape(struct type_node *type, int depth)
{
    struct type_node *bare = node_bare(type);
    if (!bare || depth > DEEPEST_CELL)
        return 0;
    if (bare->shape >= SHAPE_RECORD)
        return bare->ir_name;
    hash_id hash = id_add_number(bare->bit_size, hash_shape(bare->base, depth + 1));
    EACH_RECORD(const struct node_member, part, bare->members, depth < 3 ? bare->member_count : 0)
        hash = id_add_number(hash, hash_shape(part->type, depth + 1));
    return hash;
}

static void add_member(struct cell_search *search, const struct way_down *way,
                       struct type_node *type)
{
    struct call_writer *writer = search->writer;
    struct cell_record cell = {member_cell_key(way->record, way->offset), .kind = CELL_MEMBER,
                               .holding = holding_of(type)};
    if (cell.holding == HOLDS_DATA) {
        add_data(search->set, type);
        return;
    }
    if (cell.holding == HOLDS_FUNCTIONS)
        cell.shape = id_add_number(hash_shape(type, 0), way->offset);
    cell_set_note_type(search->set, type);
    const char *label = label_of(writer, way);
    guint32 position = cell_of(writer, cell, label);

    /* Of a union's arms, the one that is meant for functions names the cell. */
    for (guint i = 0; i < search->set->count && cell.holding == HOLDS_FUNCTIONS; i++)
        if (search->set->cells[i] == position && cell_at(writer, position)->shape == cell.shape)
            search->set->names[i] = label;
    cell_set_add(search->set, position, label);
}

static void search_ir(struct cell_search *search, LLVMTypeRef type, gint64 offset,
                      struct way_down way)
{
    struct scan *scan = search->writer->scan;
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    if (search->steps++ > MOST_STEPS_DOWN || !LLVMTypeIsSized(type))
        return;
    if (kind == LLVMArrayTypeKind) {
        gint64 size = 8 * LLVMABISizeOfType(scan->layout, LLVMGetElementType(type));
        search->is_indexed = false;
        if (size > 0)
            search_ir(search, LLVMGetElementType(type), offset % size, way);
    } else if (kind == LLVMStructTypeKind) {
        const struct ir_struct *ir = ir_struct_of(scan, type);
        if (ir->name && !g_str_equal(ir->bare, "anon")) {
            way.record = ir->ir_name;
            way.offset = 0;
        }
        if (offset >= ir->bit_size)
            return;
        unsigned element = LLVMElementAtOffset(scan->layout, type, offset / 8);
        gint64 start = 8 * LLVMOffsetOfElement(scan->layout, type, element);
        /* The IR shows only one arm of a union, and all of them share this cell. */
        if (way.record && ir->name && g_str_has_prefix(ir->name, "union.")) {
            struct cell_record cell = {member_cell_key(way.record, way.offset + offset),
                                       .kind = CELL_MEMBER};
            cell_set_add(search->set, cell_of(search->writer, cell, NULL), NULL);
        }
        way.offset += start;
        search_ir(search, LLVMStructGetTypeAtIndex(type, element), offset - start, way);
    } else if (search->is_indexed) {
        return;
    } else if (kind == LLVMPointerTypeKind && offset == 0 && way.record) {
        struct cell_record cell = {member_cell_key(way.record, way.offset), .kind = CELL_MEMBER};
        cell_set_add(search->set, cell_of(search->writer, cell, NULL), NULL);
    } else if (way.record) {
        search->set->is_known = search->set->has_data = true;
    }
}

/* For a record that this module only declares, or has no debug info of. */
static void search_undefined(struct cell_search *search, gconstpointer key, gint64 offset)
{
    struct call_writer *writer = search->writer;
    if (!g_hash_table_size(writer->ir_structs))
        EACH_POINTER(struct ir_struct, ir, writer->scan->ir_struct_list)
            g_hash_table_insert(writer->ir_structs,
                                ir_struct_source(ir) ?: ID_KEY(ir_struct_subject(ir)), ir);
    const struct ir_struct *ir = g_hash_table_lookup(writer->ir_structs, key);
    if (ir)
        search_ir(search, ir->type, offset, (struct way_down){0});
}

/* What is stored through one arm of a union may be read through another, so a struct among the arms
 * shares the union's own cell too. */
static void join_arms(struct cell_search *search, const struct way_down *way, gint64 offset,
                      guint found_before)
{
    bool holds_functions = false;
    for (guint i = found_before; i < search->set->count; i++)
        holds_functions |=
            cell_at(search->writer, search->set->cells[i])->holding == HOLDS_FUNCTIONS;
    struct cell_record cell = {member_cell_key(way->record, way->offset + offset),
                               .kind = CELL_MEMBER, .holding = HOLDS_FUNCTIONS};
    if (holds_functions)
        cell_set_add(search->set, cell_of(search->writer, cell, NULL), NULL);
}

static void search_source(struct cell_search *search, struct type_node *record, gint64 offset,
                          struct way_down way)
{
    if (!(record->flags & TYPE_DEFINED)) {
        search_undefined(search, record, offset);
        return;
    }
    if (record->qualified_name || !way.record) {
        way.record = record->qualified_name ? record->ir_name
                                            : identity_id(search->writer->scan->graph, record);
        way.name = record->qualified_name ?: way.name;
        way.offset = way.depth = 0;
    }
    if (way.depth == DEEPEST_CELL || search->steps++ > MOST_STEPS_DOWN)
        return;

    guint found_before = search->set->count;
    gint64 start = way.offset;
    struct member_span near = members_near(record, offset, 1);
    way.depth++;
    EACH_RECORD(const struct node_member, member, near.first, near.count) {
        if (!member_overlaps(record, member, offset, 1))
            continue;
        gint64 inner = offset;
        struct type_node *type = member_enter(member, &inner);
        way.members[way.depth - 1] = member;
        way.offset = start + member->bit_offset;
        if (node_is_record(type))
            search_source(search, type, inner, way);
        else if (type && (inner == 0 || holding_of(type) == HOLDS_DATA))
            add_member(search, &way, type);
    }
    way.offset = start;
    if (record->tag == TAG_UNION)
        join_arms(search, &way, offset, found_before);
}

static const char *variable_name(struct call_writer *writer, const struct binding *binding)
{
    if (!binding)
        return NULL;
    return binding->function ? di_text(binding->variable->node, DI_NAME)
                             : source_variable_name(writer->scan, binding->variable->node);
}

static bool is_pointers(LLVMTypeRef type)
{
    while (LLVMGetTypeKind(type) == LLVMArrayTypeKind)
        type = LLVMGetElementType(type);
    return LLVMGetTypeKind(type) == LLVMPointerTypeKind;
}

/* A variable that is a pointer, or an array of them, is one cell. */
static void add_variable(struct call_writer *writer, LLVMValueRef base, struct cell_set *set)
{
    bool global = LLVMIsAGlobalVariable(base);
    if (!global && !LLVMIsAAllocaInst(base))
        return;
    const struct binding *binding = binding_of(writer, base);
    binding = binding && binding->in_memory ? binding : NULL;
    struct type_node *type = binding ? binding->variable->type : NULL;
    if (binding && (binding->meaning->fragment_offset || node_is_record(node_element(type))))
        return;
    if (!type && !is_pointers(global ? LLVMGlobalGetValueType(base) : LLVMGetAllocatedType(base)))
        return;
    const char *name = variable_name(writer, binding);
    struct cell_record cell = {.kind = global && has_entity(base) ? CELL_GLOBAL : CELL_LOCAL};
    cell.entity = cell.kind == CELL_GLOBAL ? entity_of(writer, base) : number_of(writer, base);
    cell_set_add_declared(writer, set, cell, type, name);
}

static void add_behind(struct call_writer *writer, const struct places *places, gint64 offset,
                       struct cell_set *set)
{
    LLVMValueRef pointer = LLVMIsALoadInst(places->base)
                               ? LLVMIsAGlobalVariable(LLVMGetOperand(places->base, 0))
                               : NULL;
    gint64 word = (places->offset + offset) / writer->pointer_bits;
    if (!pointer || !LLVMIsDeclaration(pointer) || !has_entity(pointer) || places->offset < 0 ||
        word >= MOST_WORDS_COPIED)
        return;
    struct cell_record cell = {
        .kind = CELL_BEHIND, .entity = entity_of(writer, pointer), .index = word};
    cell_set_add(set, cell_of(writer, cell, NULL), NULL);
}

bool cells_at(struct call_writer *writer, const struct places *places, gint64 offset,
              struct cell_set *set)
{
    struct cell_set found;
    cell_set_init(&found);
    struct cell_search search = {writer, &found, 0, false};
    const struct place *previous = NULL;
    bool leads_to_data = false;

    /* Outermost first: a record without a name counts only where no named one is around it. */
    for (int i = places->count; i-- > 0;) {
        const struct place *place = &places->found[i];
        gint64 at = place->offset + offset;
        bool in_array = false;
        if (at < 0 || (previous && place->type && previous->type == place->type &&
                       previous->offset == place->offset))
            continue;
        previous = place;
        search.is_indexed = place->indexed;
        if (!place->type) {
            search_undefined(&search, ID_KEY(place->subject), at);
        } else if (!node_is_record(place->type)) {
            leads_to_data |=
                place->type->shape == SHAPE_POINTER && node_is_record(node_pointee(place->type));
            cell_set_note_type(&found, place->type);
        } else if (place->type->qualified_name || !found.count) {
            gint64 size = place->type->bit_size;
            if (offset && size > 0 && at >= size && !lies_in_member(place->type, at, &in_array))
                at %= size;
            if (place->indexed && !(lies_in_member(place->type, at, &in_array) && in_array))
                continue;
            search.is_indexed = false;
            const char *name =
                place->type->qualified_name ? NULL : variable_name(writer, place->binding);
            search_source(&search, place->type, at, (struct way_down){.name = name});
        }
    }
    if (!found.count)
        add_variable(writer, places->base, &found);
    if (!found.is_known && !leads_to_data)
        add_behind(writer, places, offset, &found);

    for (guint i = 0; i < found.count; i++)
        cell_set_add(set, found.cells[i], found.names[i]);
    if (found.has_parameters)
        note_parameters(set, found.parameters);
    set->has_data |= found.has_data && !found.count;
    set->is_known |= found.is_known || leads_to_data;
    return found.is_known || leads_to_data;
}
