#include "daemon/calls/flow.h"

#include <string.h>

#include "common/each.h"
#include "daemon/calls/hierarchy.h"
#include "model/name.h"

/* These have the numbers of their enum cell_role. */
enum { UNKNOWN_CELL, POOL_CELL, ERASED_CELL };

/* A cell holds marks and functions. A mark is the number of one of those cells, and stands for
 * whatever comes from there; DECLARED is added once it has been in a pointer to a function. A
 * function is FIRST_FUNCTION + 2 * node, plus one if it has been in a pointer to void, where its
 * type was forgotten. */
enum { DECLARED = 4, FIRST_FUNCTION = 8 };

/* Lists are chains through one array of links, whose first stands for the end. */
struct chain_link {
    guint32 value, next;
};

#define EACH_LINK(item, state, first)                                                      \
    for (guint32 item##_at = (first), item = 0;                                            \
         item##_at &&                                                                      \
         (item = g_array_index((state)->links, struct chain_link, item##_at).value, true); \
         item##_at = g_array_index((state)->links, struct chain_link, item##_at).next)

struct flow_cell {
    guint32 contents, successors, sites;
    guint32 index; /* of a call's argument or result */
    const char *label;
    guint8 kind, holding;
    bool is_written, has_joined_pool;
};

/* The functions with one list of parameters, by how the trail of each was lost. The first three are
 * what may come from the cell of that number. */
enum { ADDRESS_TAKEN, POOLED, ERASED, MISPLACED, IN_VTABLE, LOSSES };
struct signature_class {
    GArray *nodes[LOSSES]; /* struct candidate */
};

struct candidate {
    guint32 node, signature;
    pointees parameters;
};

/* One call through a pointer, with one cell that the pointer may come from. */
struct flow_site {
    const struct site_record *record;
    guint32 module, call;
    const char *via;
    bool may_be[LOSSES];
    guint32 seen[LOSSES];
};

struct flow_call {
    guint32 cells;   /* of its arguments and results */
    guint32 targets; /* the nodes that a trail leads to */
};

struct flow_state {
    struct call_graph *graph;
    GArray *links, *cells, *sites, *calls, *pending;
    guint32 *own_cells;     /* for each node, the list of its parameters and results */
    GHashTable *numbers;    /* a hash of what a cell or a call is -> one more than its position */
    GHashTable *signatures; /* struct signature_class */
    GHashTable *known;      /* hashes of the contents, flows and targets so far */
    bool relost[ERASED + 1]
               [ERASED + 1]; /* what was lost in the second way was lost again in the first */
};

#define CELL(state, number) (&g_array_index((state)->cells, struct flow_cell, number))

static void prepend(struct flow_state *state, guint32 *first, guint32 value)
{
    g_array_append_vals(state->links, &(struct chain_link){value, *first}, 1);
    *first = state->links->len - 1;
}

enum pair_kind { PAIR_CONTENT, PAIR_FLOW, PAIR_TARGET, PAIR_LOSS };

static bool is_new(struct flow_state *state, enum pair_kind kind, guint32 a, guint32 b)
{
    return g_hash_table_add(state->known, ID_KEY(id_add_number(kind, (guint64)a << 32 | b)));
}

static gpointer cell_key(enum cell_role kind, guint64 subject, guint32 index)
{
    return ID_KEY(id_add_number((guint64)index << 8 | kind, subject));
}

static guint32 cell_found(const struct flow_state *state, gpointer key)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(state->numbers, key)) - 1;
}

guint32 member_cell(const struct flow_state *state, hash_id key)
{
    return cell_found(state, cell_key(CELL_MEMBER, key, 0));
}

guint32 module_cell(const struct call_module *module, guint32 position)
{
    return position < module->pack.sections[CALLS_CELLS].count ? module->cells[position] : NO_NODE;
}

static struct signature_class *class_of(struct flow_state *state, guint32 signature)
{
    gpointer key = GUINT_TO_POINTER(signature & ~SIGNATURE_RESULT);
    struct signature_class *class = g_hash_table_lookup(state->signatures, key);
    if (!class) {
        class = g_new(struct signature_class, 1);
        for (int i = 0; i < LOSSES; i++)
            class->nodes[i] = ARRAY_OF(struct candidate);
        g_hash_table_insert(state->signatures, key, class);
    }
    return class;
}

static void class_free(gpointer data)
{
    for (int i = 0; i < LOSSES; i++)
        g_array_unref(((struct signature_class *)data)->nodes[i]);
    g_free(data);
}

static bool note_loss(struct flow_state *state, int loss, guint32 node)
{
    if (!is_new(state, PAIR_LOSS, loss, node))
        return false;
    const struct call_node *function = CALL_NODE(state->graph, node);
    g_array_append_vals(class_of(state, function->signature)->nodes[loss],
                        &(struct candidate){node, function->signature, function->parameters}, 1);
    return true;
}

static void add_flow(struct flow_state *state, guint32 from, guint32 to);

/* Whoever calls it from the pool may pass anything from there. */
static void add_to_pool(struct flow_state *state, guint32 node)
{
    if (!note_loss(state, POOLED, node))
        return;
    EACH_LINK(cell, state, state->own_cells[node]) {
        bool is_parameter = CELL(state, cell)->kind == CELL_PARAMETER;
        add_flow(state, is_parameter ? POOL_CELL : cell, is_parameter ? cell : POOL_CELL);
    }
}

static void add_content(struct flow_state *state, guint32 cell, guint32 content)
{
    if (content >= FIRST_FUNCTION && CELL(state, cell)->holding == HOLDS_ANYTHING)
        content |= 1;
    if (content < FIRST_FUNCTION && CELL(state, cell)->holding == HOLDS_FUNCTIONS)
        content |= DECLARED;
    if ((cell > ERASED_CELL || content >= DECLARED) && is_new(state, PAIR_CONTENT, cell, content)) {
        if (cell > ERASED_CELL)
            prepend(state, &CELL(state, cell)->contents, content);
        g_array_append_vals(state->pending, &(struct chain_link){content, cell}, 1);
    }
}

static void add_flow(struct flow_state *state, guint32 from, guint32 to)
{
    if (from == NO_NODE || to == NO_NODE || from == to || !is_new(state, PAIR_FLOW, from, to))
        return;
    CELL(state, to)->is_written = true;
    if (from > ERASED_CELL)
        prepend(state, &CELL(state, from)->successors, to);
    EACH_LINK(content, state, CELL(state, from)->contents)
        add_content(state, to, content);
}

static void add_edge(struct flow_state *state, const struct flow_site *site, guint32 target,
                     const char *via)
{
    const struct call_module *module = CALL_MODULE(state->graph, site->module);
    struct call_edge edge = {module_node(module, site->record->author),
                             module_node(module, site->record->owner),
                             target,
                             site->module,
                             site->record->slot ? CALL_VIRTUAL : CALL_INDIRECT,
                             site->record->is_returned && via,
                             &site->record->point,
                             via};
    g_array_append_val(state->graph->edges, edge);
}

static void join_pool(struct flow_state *state, guint32 cell, bool gives)
{
    if (!CELL(state, cell)->has_joined_pool)
        add_flow(state, gives ? cell : POOL_CELL, gives ? POOL_CELL : cell);
    CELL(state, cell)->has_joined_pool = true;
}

/* Joins a call's arguments and results to those of one callee. There are far too many guesses to
 * follow their pointers to void one by one, so those go through the pool. */
static void connect_call(struct flow_state *state, const struct flow_site *site, guint32 node,
                         bool is_guess)
{
    EACH_LINK(own, state, state->own_cells[node])
        EACH_LINK(cell, state, g_array_index(state->calls, struct flow_call, site->call).cells) {
            bool is_argument = CELL(state, cell)->kind == CELL_SITE_ARGUMENT;
            if (CELL(state, cell)->index != CELL(state, own)->index ||
                is_argument != (CELL(state, own)->kind == CELL_PARAMETER))
                continue;
            if (is_guess && CELL(state, own)->holding != HOLDS_FUNCTIONS) {
                join_pool(state, cell, is_argument);
                join_pool(state, own, !is_argument);
            } else {
                add_flow(state, is_argument ? cell : own, is_argument ? own : cell);
            }
        }
}

static void add_target(struct flow_state *state, const struct flow_site *site, guint32 node)
{
    if (!is_new(state, PAIR_TARGET, site->call, node))
        return;
    add_edge(state, site, node, site->via);
    prepend(state, &g_array_index(state->calls, struct flow_call, site->call).targets, node);
    connect_call(state, site, node, false);
}

static void meet_site(struct flow_state *state, struct flow_site *site, guint32 content)
{
    guint32 node = (content - FIRST_FUNCTION) / 2;
    site->may_be[IN_VTABLE] |= (content & ~DECLARED) == UNKNOWN_CELL && !site->record->is_declared;
    if (content < FIRST_FUNCTION)
        site->may_be[content & ~DECLARED] = true;
    else if (!(content & 1) ||
             signatures_agree(site->record->signature, CALL_NODE(state->graph, node)->signature))
        add_target(state, site, node);
}

static void spread(struct flow_state *state)
{
    for (guint i = 0; i < state->pending->len; i++) {
        struct chain_link arrival = g_array_index(state->pending, struct chain_link, i);
        guint32 cell = arrival.next, content = arrival.value;
        if (cell <= ERASED_CELL && content < FIRST_FUNCTION)
            state->relost[cell == POOL_CELL ? POOLED : ERASED][content - DECLARED] = true;
        else if (cell == POOL_CELL)
            add_to_pool(state, (content - FIRST_FUNCTION) / 2);
        else if (cell <= ERASED_CELL)
            note_loss(state, cell == UNKNOWN_CELL && !(content & 1) ? MISPLACED : ERASED,
                      (content - FIRST_FUNCTION) / 2);
        EACH_LINK(successor, state, CELL(state, cell)->successors)
            add_content(state, successor, content);
        EACH_LINK(site, state, CELL(state, cell)->sites)
            meet_site(state, &g_array_index(state->sites, struct flow_site, site), content);
    }
    g_array_set_size(state->pending, 0);
}

static bool fits(const struct flow_site *site, const struct candidate *candidate)
{
    return signatures_agree(site->record->signature, candidate->signature) &&
           pointees_agree(site->record->parameters, candidate->parameters);
}

static void match_signatures(struct flow_state *state)
{
    EACH(struct flow_site, site, state->sites) {
        for (int later = ERASED; later >= POOLED; later--)
            for (int earlier = 0; earlier <= ERASED; earlier++)
                site->may_be[earlier] |= site->may_be[later] && state->relost[later][earlier];
        if (!g_array_index(state->calls, struct flow_call, site->call).cells)
            continue;
        const struct signature_class *class = class_of(state, site->record->signature);
        for (int loss = 0; loss < LOSSES; loss++) {
            while (site->may_be[loss] && site->seen[loss] < class->nodes[loss]->len) {
                const struct candidate *candidate =
                    &g_array_index(class->nodes[loss], struct candidate, site->seen[loss]++);
                if (state->own_cells[candidate->node] && fits(site, candidate))
                    connect_call(state, site, candidate->node, true);
            }
        }
    }
}

/* `listed` has, for each node, one more than the last call that has an edge to it. */
static bool add_guesses_of(struct flow_state *state, const struct flow_site *site, guint32 *listed)
{
    guint before = state->graph->edges->len;
    const struct signature_class *class = class_of(state, site->record->signature);
    for (int loss = 0; loss < LOSSES; loss++)
        EACH_RECORD(const struct candidate, candidate, class->nodes[loss]->data,
                    site->may_be[loss] ? class->nodes[loss]->len : 0)
            if (fits(site, candidate) && listed[candidate->node] != site->call + 1) {
                listed[candidate->node] = site->call + 1;
                add_edge(state, site, candidate->node, NULL);
            }
    return state->graph->edges->len > before;
}

/* Last, so that a callee that a trail leads to has its `via`. The sites of a call are neighbours.
 */
static void add_guesses(struct flow_state *state)
{
    g_autofree guint32 *listed = g_new0(guint32, state->graph->nodes->len + 1);
    const struct flow_site *site = (const struct flow_site *)state->sites->data;
    for (guint at = 0, first = 0; at < state->sites->len; first = at) {
        guint32 targets = g_array_index(state->calls, struct flow_call, site[first].call).targets;
        bool has_target = targets;
        EACH_LINK(node, state, targets)
            listed[node] = site[first].call + 1;
        for (; at < state->sites->len && site[at].call == site[first].call; at++)
            has_target |= add_guesses_of(state, &site[at], listed);
        if (!has_target)
            add_edge(state, &site[first], NO_NODE, site[first].via);
    }
}

static guint32 call_numbered(struct flow_state *state, guint position, guint32 number)
{
    gpointer key = cell_key(CELL_UNKNOWN, (guint64)position << 32 | number, 1);
    if (cell_found(state, key) == NO_NODE) {
        g_array_set_size(state->calls, state->calls->len + 1);
        g_hash_table_insert(state->numbers, key, GUINT_TO_POINTER(state->calls->len));
    }
    return cell_found(state, key);
}

/* `subject` is the node of a cell that belongs to one. */
static void start_cell(struct flow_state *state, guint position, const struct cell_record *record,
                       guint32 cell, guint64 subject)
{
    bool has_node = record->kind == CELL_PARAMETER || record->kind == CELL_RESULT ||
                    record->kind == CELL_GLOBAL;
    bool is_outside = has_node && CALL_NODE(state->graph, subject)->module == NO_NODE;
    if (record->kind == CELL_PARAMETER || record->kind == CELL_RESULT)
        prepend(state, &state->own_cells[subject], cell);
    if (record->kind == CELL_FUNCTION)
        add_content(state, cell, FIRST_FUNCTION + 2 * subject);
    if (is_outside && record->kind != CELL_RESULT)
        add_flow(state, cell, POOL_CELL);
    if (is_outside && record->kind != CELL_PARAMETER)
        add_flow(state, POOL_CELL, cell);
    if (record->kind == CELL_SITE_ARGUMENT || record->kind == CELL_SITE_RESULT) {
        guint32 call = call_numbered(state, position, record->entity);
        prepend(state, &g_array_index(state->calls, struct flow_call, call).cells, cell);
    }
}

static guint32 join_cell(struct flow_state *state, guint position, const struct cell_record *record)
{
    guint64 subject = (guint64)position << 32 | record->entity;
    switch (record->kind) {
    case CELL_UNKNOWN:
    case CELL_POOL:
    case CELL_ERASED:
        return record->kind;
    case CELL_MEMBER:
        subject = record->key;
        break;
    case CELL_FUNCTION:
    case CELL_GLOBAL:
    case CELL_BEHIND:
    case CELL_PARAMETER:
    case CELL_RESULT:
        if ((subject = module_node(CALL_MODULE(state->graph, position), record->entity)) == NO_NODE)
            return NO_NODE;
        subject = CALL_NODE(state->graph, subject)->aliasee;
        break;
    default:
        break;
    }
    gpointer key = cell_key(record->kind, subject, record->index);
    guint32 cell = cell_found(state, key);
    if (cell == NO_NODE) {
        cell = state->cells->len;
        g_array_append_vals(state->cells,
                            &(struct flow_cell){.index = record->index, .kind = record->kind}, 1);
        g_hash_table_insert(state->numbers, key, GUINT_TO_POINTER(cell + 1));
        start_cell(state, position, record, cell, subject);
    }
    const char *label = pack_text(&CALL_MODULE(state->graph, position)->pack, record->label);
    if (label && (!CELL(state, cell)->label || strcmp(label, CELL(state, cell)->label) < 0))
        CELL(state, cell)->label = label;
    CELL(state, cell)->holding = MAX(CELL(state, cell)->holding, record->holding);
    return cell;
}

/* "Iterator::Next". A destructor has no slot in the debug info, and so is named after a target. */
static const char *virtual_via(struct flow_state *state, struct virtual_slot slot,
                               const char *class, const GArray *targets)
{
    const char *method = hierarchy_method_name(state->graph->classes, slot);
    const struct call_node *target =
        targets->len ? CALL_NODE(state->graph, g_array_index(targets, guint32, 0)) : NULL;
    g_autofree char *readable = target && !method ? demangle(target->symbol, false) : NULL;
    g_autofree char *last = readable ? name_last_part(readable) : NULL,
                    *own = class ? name_last_part(class) : NULL;
    if (!class || (!method && !last))
        return class;
    g_autofree char *via = method || *last != '~'
                               ? g_strconcat(class, "::", method ? method : last, NULL)
                               : g_strconcat(class, "::~", own, NULL);
    return g_string_chunk_insert_const(state->graph->strings, via);
}

static void resolve_virtual(struct flow_state *state, struct flow_site *site, GHashTable *resolved)
{
    struct virtual_slot slot = hierarchy_slot_of(
        state->graph->classes, CALL_MODULE(state->graph, site->module), site->record, &site->via);
    guint64 essence[] = {slot.class, slot.offset, slot.slot, slot.signature};
    gpointer key = ID_KEY(id_add_bytes(0, essence, sizeof essence));
    GArray *targets = g_hash_table_lookup(resolved, key);
    if (!targets)
        g_hash_table_insert(resolved, key, targets = hierarchy_overriders(state->graph, slot));
    site->via = virtual_via(state, slot, site->via, targets);
    EACH(const guint32, node, targets)
        add_target(state, site, *node);
}

static void add_sites(struct flow_state *state, guint position, GHashTable *resolved)
{
    const struct call_module *module = CALL_MODULE(state->graph, position);
    EACH_PACKED(struct site_record, record, &module->pack, CALLS_SITES) {
        guint32 cell = module_cell(module, record->cell);
        if (module_node(module, record->owner) == NO_NODE ||
            module_node(module, record->author) == NO_NODE || module->is_unused[record->owner] ||
            cell == NO_NODE)
            continue;
        struct flow_site site = {record, position, call_numbered(state, position, record->number),
                                 pack_text(&module->pack, record->via) ?: CELL(state, cell)->label,
                                 .may_be[MISPLACED] = !record->slot};
        if (record->slot)
            resolve_virtual(state, &site, resolved);
        else if (cell <= ERASED_CELL)
            meet_site(state, &site, cell);
        else
            prepend(state, &CELL(state, cell)->sites, state->sites->len);
        g_array_append_val(state->sites, site);
    }
}

/* A member that nothing writes may be written through another struct, which is then cast to this
 * one by way of a pointer to void. That has the same kind of member in the same place. */
static void join_lookalikes(struct flow_state *state)
{
    g_autoptr(GHashTable) written = id_table_new(NULL);
    g_autoptr(GArray) unwritten = ARRAY_OF(struct cell_record);
    EACH(const struct call_module, module, state->graph->modules) {
        for (guint32 i = 0; i < module->pack.sections[CALLS_CELLS].count; i++) {
            struct cell_record record =
                *(const struct cell_record *)pack_record(&module->pack, CALLS_CELLS, i);
            if (!record.shape || (record.entity = module->cells[i]) == NO_NODE)
                continue;
            guint32 first = GPOINTER_TO_UINT(g_hash_table_lookup(written, ID_KEY(record.shape)));
            if (!CELL(state, record.entity)->is_written) {
                g_array_append_val(unwritten, record);
                continue;
            }
            prepend(state, &first, record.entity);
            g_hash_table_insert(written, ID_KEY(record.shape), GUINT_TO_POINTER(first));
        }
    }
    EACH(const struct cell_record, record, unwritten)
        EACH_LINK(cell, state,
                  GPOINTER_TO_UINT(g_hash_table_lookup(written, ID_KEY(record->shape))))
            add_flow(state, cell, record->entity);
}

static void load_modules(struct flow_state *state)
{
    GArray *modules = state->graph->modules;
    EACH(const struct call_edge, edge, state->graph->edges)
        if (edge->kind == CALL_ADDRESS)
            note_loss(state,
                      CALL_NODE(state->graph, edge->owner)->flags & ENTITY_VTABLE ? IN_VTABLE
                                                                                  : ADDRESS_TAKEN,
                      edge->target);
    for (guint position = 0; position < modules->len; position++) {
        struct call_module *module = CALL_MODULE(state->graph, position);
        guint32 *cell = module->cells =
            g_new(guint32, module->pack.sections[CALLS_CELLS].count + 1);
        EACH_PACKED(struct cell_record, record, &module->pack, CALLS_CELLS)
            *cell++ = join_cell(state, position, record);
    }
    for (guint32 cell = 0; cell < state->cells->len; cell++)
        if (CELL(state, cell)->holding != HOLDS_FUNCTIONS && CELL(state, cell)->kind <= CELL_BEHIND)
            add_content(state, cell, ERASED_CELL);
    for (guint32 cell = 0; cell < state->cells->len; cell++)
        if (CELL(state, cell)->kind == CELL_BEHIND &&
            CELL(state, cell)->holding == HOLDS_UNDECLARED) {
            add_flow(state, UNKNOWN_CELL, cell);
            add_flow(state, cell, POOL_CELL);
        }
    g_autoptr(GHashTable) resolved = id_table_new((GDestroyNotify)g_array_unref);
    for (guint position = 0; position < modules->len; position++) {
        const struct call_module *module = CALL_MODULE(state->graph, position);
        add_sites(state, position, resolved);
        EACH_PACKED(struct flow_record, flow, &module->pack, CALLS_FLOWS)
            add_flow(state, module_cell(module, flow->from), module_cell(module, flow->to));
    }
    join_lookalikes(state);
}

struct flow_state *flows_resolve(struct call_graph *graph)
{
    struct flow_state *state = g_new(struct flow_state, 1);
    *state = (struct flow_state){graph,
                                 g_array_set_size(ARRAY_OF(struct chain_link), 1),
                                 g_array_set_size(ARRAY_OF(struct flow_cell), ERASED_CELL + 1),
                                 ARRAY_OF(struct flow_site),
                                 ARRAY_OF(struct flow_call),
                                 ARRAY_OF(struct chain_link),
                                 g_new0(guint32, graph->nodes->len + 1),
                                 id_table_new(NULL),
                                 g_hash_table_new_full(NULL, NULL, NULL, class_free),
                                 .known = id_table_new(NULL)};
    for (guint32 cell = UNKNOWN_CELL; cell <= ERASED_CELL; cell++)
        prepend(state, &CELL(state, cell)->contents, cell);
    load_modules(state);
    do {
        spread(state);
        match_signatures(state);
    } while (state->pending->len);
    add_guesses(state);
    g_free(state->own_cells);
    g_array_unref(state->sites);
    g_array_unref(state->calls);
    g_array_unref(state->pending);
    g_hash_table_unref(state->signatures);
    g_hash_table_unref(state->known);
    return state;
}

void flow_state_free(struct flow_state *state)
{
    g_array_unref(state->links);
    g_array_unref(state->cells);
    g_hash_table_unref(state->numbers);
    g_free(state);
}

bool cell_functions(const struct flow_state *state, guint32 cell, GArray *nodes)
{
    bool is_open = false;
    EACH_LINK(content, state, CELL(state, cell)->contents) {
        is_open |= content < FIRST_FUNCTION && (content & ~DECLARED) != ERASED_CELL;
        if (content >= FIRST_FUNCTION)
            g_array_append_vals(nodes, &(guint32){(content - FIRST_FUNCTION) / 2}, 1);
    }
    return is_open;
}

GHashTable *cell_copies(const struct flow_state *state, guint32 cell)
{
    GHashTable *copies = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) queue = g_array_append_val(ARRAY_OF(guint32), cell);
    for (guint i = 0; i < queue->len; i++) {
        if (!g_hash_table_add(copies, GUINT_TO_POINTER(g_array_index(queue, guint32, i))))
            continue;
        EACH_LINK(next, state, CELL(state, g_array_index(queue, guint32, i))->successors)
            if (next > ERASED_CELL && CELL(state, next)->kind != CELL_MEMBER &&
                CELL(state, next)->holding != HOLDS_ANYTHING)
                g_array_append_val(queue, next);
    }
    return copies;
}
