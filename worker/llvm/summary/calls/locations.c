/* From an access path to the abstract locations that it may lead to.
 *
 *     struct ops { int (*open)(void); };
 *     struct file { long size; struct ops ops[2]; union { void (*done)(void); void *data; }; };
 *
 *     &f->ops[1].open    the field ops at 0: the nearest named record counts
 *     &f->done           the field file at 192, which is also that of `data`
 *     &f->size           none, but it is known to be data
 *     &table[i]          the global or local `table`
 *     slot               the target of wherever `slot` comes from
 */
#include <string.h>

#include "worker/llvm/summary/calls/writer.h"

/* A union's arms share a term. Each type of function among them is kept, and any other arm is not.
 */
void origin_add(GArray *origins, struct origin origin)
{
    const struct type_node *function = function_type_of(origin.type);
    EACH(struct origin, known, origins) {
        const struct type_node *other = function_type_of(known->type);
        if (known->term != origin.term || known->object != origin.object ||
            (function && other && function != other))
            continue;
        if (function && !other)
            *known = origin;
        return;
    }
    g_array_append_val(origins, origin);
}

void origin_add_term(GArray *origins, guint32 term)
{
    origin_add(origins, (struct origin){.term = term});
}

guint32 origin_term(struct call_writer *writer, const struct origin *origin)
{
    return origin->object ? term_of_object(writer, origin->object) : origin->term;
}

struct field_search {
    struct call_writer *writer;
    enum holding wanted;
    const char *variable; /* names a record that has no name itself */
    GArray *found;
    struct location_answer answer;
};

/* From `trail` outwards to the nearest named record, or else to the outermost. */
static const struct member_trail *nearest_named(const struct member_trail *trail, gint64 *offset)
{
    for (;; trail = trail->outer) {
        *offset += trail->member->bit_offset;
        if (trail->record->qualified_name || !trail->outer)
            return trail;
    }
}

static void append_members(GString *label, const struct member_trail *trail,
                           const struct member_trail *outermost)
{
    if (trail != outermost)
        append_members(label, trail->outer, outermost);
    if (trail->member->name)
        g_string_append(g_string_append(label, label->len ? "." : ""), trail->member->name);
}

static const char *label_of(const struct field_search *search, const struct member_trail *trail)
{
    struct call_writer *writer = search->writer;
    const struct member_trail *owner = nearest_named(trail, &(gint64){0});
    if (owner->record->flags & TYPE_FROM_IR)
        return NULL;
    gpointer key = ID_KEY(id_add_number((guintptr)trail->member, (guintptr)owner->member));
    char *known = g_hash_table_lookup(writer->labels, key);
    if (!known || !owner->record->qualified_name) {
        GString *label = g_string_new(owner->record->qualified_name ?: search->variable);
        append_members(label, trail, owner);
        known = graph_keep(writer->scan->graph, g_string_free(label, false));
        g_hash_table_insert(writer->labels, key, known);
    }
    return known;
}

/* Two modules may spell one struct differently, as `off_t` does with _FILE_OFFSET_BITS. */
static void name_twins(const struct type_node *record, gint64 offset, const char *member,
                       struct field_record *field)
{
    const char *path = record->file ? record->file->name : "";
    hash_id key = field_key(record->key, offset);
    field->twins[0] = id_add_text(id_add_number(key, record->line),
                                  strrchr(path, '/') ? strrchr(path, '/') + 1 : path);
    field->twins[1] = id_add_text(id_add_number(key, record->bit_size), member);
}

/* The field at `offset` bits into the member at which `trail` ends. */
static guint32 field_at(struct field_search *search, const struct member_trail *trail,
                        gint64 offset, const char *label)
{
    struct call_writer *writer = search->writer;
    gint64 inner = offset + trail->member->bit_offset;
    struct type_node *record = nearest_named(trail, &offset)->record;
    struct field_record field = {.partials = {field_key(record->ir_name, offset)}};
    if (!(record->flags & TYPE_FROM_IR) && !record->qualified_name) {
        field.partials[0] = field_key(record_identity(writer, trail->record), inner);
    } else if (!(record->flags & TYPE_FROM_IR)) {
        field.key = field_key(record_identity(writer, record), offset);
        if (trail->record != record && !(trail->record->flags & TYPE_FROM_IR))
            field.partials[1] = field_key(record_identity(writer, trail->record), inner);
        name_twins(record, offset, trail->member->name, &field);
    }
    guint32 position =
        intern(writer, &writer->pointers, POINTER_FIELDS,
               id_add_number(field.key, field.partials[0] + field.partials[1]), &field);
    struct field_record *kept =
        &g_array_index(writer->pointers.sections[POINTER_FIELDS], struct field_record, position);
    kept->label = kept->label ?: pack_add_text(&writer->pointers, label);
    return position;
}

/* A union whose arms share the location: one that lies inside the nearest named record. */
static bool lies_in_union(const struct member_trail *trail)
{
    for (; trail; trail = trail->record->qualified_name ? NULL : trail->outer)
        if (trail->record->tag == TAG_UNION && trail->record->member_count > 1)
            return true;
    return false;
}

/* What is stored through one arm of a union may be read through another, so a named struct among
 * the arms shares the union's own location too. */
static void add_unions_around(struct field_search *search, const struct member_trail *trail,
                              struct type_node *type)
{
    gint64 offset = 0;
    for (bool is_past_own = false; trail; trail = trail->outer) {
        if (is_past_own && trail->record->tag == TAG_UNION) {
            struct term_record term = {field_at(search, trail, offset, NULL), .kind = TERM_FIELD,
                                       .holding = HOLDS_VOID};
            origin_add(search->found, (struct origin){term_of(search->writer, term), .type = type});
        }
        is_past_own |= trail->record->qualified_name != NULL;
        offset += trail->member->bit_offset;
    }
}

static bool has_union(const struct member_trail *trail)
{
    while (trail && trail->record->tag != TAG_UNION)
        trail = trail->outer;
    return trail;
}

static void add_field(struct field_search *search, struct type_node *type,
                      const struct member_trail *trail)
{
    enum holding holding = holding_of(type);
    bool is_shared = lies_in_union(trail) && holding != HOLDS_WRAPPER;
    /* Data that passes through a union does not come from the typed members of its other arms. */
    bool is_meant = is_shared || !has_union(trail) || holding != HOLDS_FUNCTION ||
                    search->wanted == HOLDS_FUNCTION || search->wanted == HOLDS_UNDECLARED;
    if (is_meant) {
        const char *label = holding >= HOLDS_VOID ? label_of(search, trail) : NULL;
        struct term_record term = {field_at(search, trail, 0, label), .kind = TERM_FIELD,
                                   .holding = is_shared && holding ? HOLDS_VOID : HOLDS_UNDECLARED};
        origin_add(search->found,
                   (struct origin){term_of_declared(search->writer, term, type), NULL, type, label,
                                   library_is_wrapper(trail->record->ir_name)});
    }
    if (holding != HOLDS_WRAPPER)
        add_unions_around(search, trail, type);
}

static enum visit_result visit_member(void *owner, struct type_node *type, gint64 offset,
                                      const struct member_trail *trail)
{
    struct field_search *search = owner;
    enum holding holding =
        trail && trail->member->kind == MEMBER_VPTR ? HOLDS_DATA : holding_of(type);
    bool is_whole = holding == HOLDS_WRAPPER && search->wanted == HOLDS_WRAPPER;
    if (node_is_record(type) && !is_whole) {
        struct type_node *described =
            type->flags & TYPE_DEFINED ? NULL : ir_record(search->writer, type);
        if (described)
            members_at(described, offset, trail, visit_member, search);
        return VISIT_INSIDE;
    }
    if (!trail ||
        (is_followed(holding) && (offset || (search->wanted == HOLDS_WRAPPER && !is_whole))))
        return VISIT_PAST;
    search->answer.is_typed = true;
    if (is_followed(holding))
        add_field(search, type, trail);
    else if (!search->answer.data || holding == HOLDS_DATA)
        search->answer.data = type;
    return VISIT_PAST;
}

struct location_answer locate_in(struct call_writer *writer, struct type_node *record,
                                 gint64 offset, GArray *found)
{
    struct field_search search = {writer, HOLDS_UNDECLARED, .found = found};
    members_at(record, offset, NULL, visit_member, &search);
    return search.answer;
}

static const char *variable_name(struct call_writer *writer, const struct binding *binding)
{
    if (!binding)
        return NULL;
    return binding->function ? di_text(binding->variable->node, DI_NAME)
                             : source_variable_name(writer->scan, binding->variable->node);
}

static bool is_indexed_outside_arrays(struct type_node *record, const struct typed_view *view,
                                      gint64 offset)
{
    bool in_array = false;
    return view->indexed && !(lies_in_member(record, offset, &in_array) && in_array);
}

static bool is_variable(LLVMValueRef base)
{
    return LLVMIsAAllocaInst(base) || LLVMIsAGlobalVariable(base);
}

/* Outermost first: a record without a name counts only where no named one is around it. */
static void search_views(struct field_search *search, const struct location_query *query)
{
    struct call_writer *writer = search->writer;
    const struct typed_view *previous = NULL;
    /* Optimised code may use a pointer as any type, but a variable has its own. */
    bool knows_object = !writer->scan->optimized || is_variable(query->path->base);
    for (int i = query->path->count; i-- > 0;) {
        const struct typed_view *view = &query->path->views[i];
        struct type_node *record = view_record(writer, view);
        gint64 at = view->offset + query->offset;
        if (!record || at < 0 ||
            (previous && previous->type && previous->type == view->type &&
             previous->offset == view->offset) ||
            (!record->qualified_name && (search->answer.is_typed || record->flags & TYPE_FROM_IR)))
            continue;
        previous = view;
        if (query->offset && record->bit_size > 0 && at >= record->bit_size &&
            !lies_in_member(record, at, &(bool){false}))
            at %= record->bit_size;
        search->variable = record->qualified_name ? NULL : variable_name(writer, view->binding);
        if (!is_indexed_outside_arrays(record, view, at)) {
            members_at(record, at, NULL, visit_member, search);
        } else if (knows_object && query->wanted != HOLDS_WRAPPER && !search->answer.is_typed) {
            /* An offset that is computed may lead to any member, or past them all. */
            record_locations(writer, record, search->found);
            origin_add_term(search->found, TERM_ESCAPED);
            search->answer.is_typed = true;
        }
    }
}

/* A variable that is a pointer, or an array of them, is one location. */
static void search_variable(struct field_search *search, LLVMValueRef variable)
{
    struct call_writer *writer = search->writer;
    bool is_global = LLVMIsAGlobalVariable(variable);
    const struct binding *binding = tracer_binding(writer->tracer, variable);
    binding = binding && binding->in_memory ? binding : NULL;
    struct type_node *type = binding ? binding->variable->type : NULL;
    LLVMTypeRef ir_type =
        is_global ? LLVMGlobalGetValueType(variable) : LLVMGetAllocatedType(variable);
    const struct ir_struct *ir = ir_struct_of(writer->scan, ir_type);
    enum holding holding = ir && library_is_wrapper(ir->ir_name) ? HOLDS_WRAPPER : holding_of(type);
    while (LLVMGetTypeKind(ir_type) == LLVMArrayTypeKind)
        ir_type = LLVMGetElementType(ir_type);
    if (holding == HOLDS_WRAPPER ? search->wanted != HOLDS_WRAPPER
                                 : node_is_record(node_element(type)) || (!type && ir && ir->name))
        return;
    search->answer.is_typed = true;
    bool is_bytes = !type && LLVMGetTypeKind(ir_type) == LLVMIntegerTypeKind &&
                    (is_global || LLVMGetIntTypeWidth(ir_type) != writer->pointer_bits);
    if (!is_followed(holding) || is_bytes) {
        static struct type_node number = {.shape = SHAPE_BASIC};
        search->answer.data = type ?: &number;
        return;
    }
    guint32 term =
        is_global && has_symbol(variable)
            ? term_of_declared(writer,
                               (struct term_record){symbol_of(writer->recorder, variable),
                                                    .kind = TERM_GLOBAL, .holding = holding},
                               type)
            : term_of_local(writer, variable, 0, holding);
    origin_add(search->found,
               (struct origin){term, .type = type, .name = variable_name(writer, binding)});
    /* Without debug info, the initial value of a union has a type that nothing else has. */
    if (is_global && !type && ir && !ir->name && !LLVMIsDeclaration(variable))
        origin_add_term(search->found, TERM_UNKNOWN);
}

/* The type that the pointer is declared to point to, where that is no record. */
static struct type_node *scalar_pointee(const struct access_path *path)
{
    EACH_RECORD(const struct typed_view, view, path->views, (size_t)path->count)
        if (view->type && (!node_is_record(view->type) || holding_of(view->type) == HOLDS_WRAPPER))
            return view->type;
    return NULL;
}

static bool is_extern_pointer(LLVMValueRef value)
{
    LLVMValueRef variable =
        LLVMIsALoadInst(value) ? LLVMIsAGlobalVariable(LLVMGetOperand(value, 0)) : NULL;
    return variable && LLVMIsDeclaration(variable);
}

static void search_target(struct field_search *search, const struct location_query *query)
{
    struct call_writer *writer = search->writer;
    const struct access_path *path = query->path;
    struct type_node *pointee = scalar_pointee(path);
    enum holding holding = query->wanted == HOLDS_WRAPPER ? HOLDS_WRAPPER : holding_of(pointee);
    search->answer.is_typed = pointee && pointee->bit_size != 8;
    if (pointee && !is_followed(holding) && (search->answer.is_typed || writer->scan->optimized)) {
        search->answer.data = pointee;
        return;
    }
    if (!search->answer.is_typed && query->stays_typed)
        return;
    /* Optimised code selects members by their offsets, so it may be any struct. */
    bool is_extern = !pointee && is_extern_pointer(path->base) && path->offset >= 0;
    if (!pointee && writer->scan->optimized && !is_extern && holding != HOLDS_WRAPPER) {
        origin_add_term(search->found, TERM_UNKNOWN);
        origin_add_allocation(writer, search->found, path->base);
        return;
    }
    g_autoptr(GArray) pointers = origins_of_base(writer, path->base);
    EACH(const struct origin, pointer, pointers) {
        guint32 base = origin_term(writer, pointer);
        const struct term_record *known = term_at(writer, base);
        struct term_record target = {
            base, is_extern ? (gint32)((path->offset + query->offset) / 8) : ANY_OFFSET,
            .kind = TERM_TARGET, .holding = is_followed(holding) ? holding : HOLDS_UNDECLARED};
        if (base == TERM_ESCAPED)
            continue;
        guint32 term = known->kind == TERM_ADDRESS ? known->base
                       : base == TERM_SOME_BYTES   ? TERM_ESCAPED
                                                   : term_of_declared(writer, target, pointee);
        origin_add(search->found, (struct origin){term, .type = pointee,
                                                  .name = is_extern ? NULL : pointer->name});
    }
}

struct location_answer locate(struct call_writer *writer, struct location_query query,
                              GArray *found)
{
    struct field_search search = {writer, query.wanted, .found = found};
    LLVMValueRef base = query.path->base;
    search_views(&search, &query);
    if (!search.answer.is_typed && is_variable(base)) {
        search_variable(&search, base);
        if (!search.answer.is_typed && !query.stays_typed)
            origin_add_term(found, writer->scan->optimized ? TERM_UNKNOWN : TERM_ESCAPED);
    } else if (!search.answer.is_typed) {
        search_target(&search, &query);
    }
    return search.answer;
}

struct type_node *record_starting(struct call_writer *writer, const struct typed_view *view)
{
    struct type_node *record = view_record(writer, view);
    if (!record && node_is_record(view->type) && !view->offset && !view->indexed)
        return view->type;
    if (record && view->offset >= 0 && !is_indexed_outside_arrays(record, view, view->offset))
        return record_starting_at(record, view->offset, true);
    return NULL;
}
