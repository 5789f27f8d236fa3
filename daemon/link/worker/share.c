/* Two types are equal when nothing that can be reached from them differs, through any number of
 * pointers and round any cycle. Colour refinement finds that: records start out coloured by their
 * own fields, and each round mixes in the colours that their members lead to, until no class
 * splits.
 *
 * Taken strictly, that shares little. `struct a { struct b *p; }` leads to a full `b` in one module
 * and to a mere declaration in the next, and so the types that lead to `a` differ as well. So a
 * declaration stands for the definition of its name, if all those have one layout. A first series
 * of rounds, which does not look through pointers, finds where that holds. */
#include "daemon/link/worker/share.h"

#include "common/each.h"
#include "daemon/link/worker/graph.h"

#define NO_VERTEX G_MAXUINT32

/* The definitions and declarations of one name. */
struct namesakes {
    guint32 meant;  /* a definition from the largest class, or NO_VERTEX */
    guint32 copies; /* the size of that class */
    bool mixed;     /* the definitions fall into several classes */
    bool ambiguous; /* and did so before pointers were followed */
};

struct colouring {
    const struct graph *graph;
    const struct vertex *vertices;
    hash_id *colours;
    guint32 *record_names, *declared_names; /* positions in `namesakes`; 0 stands for no name */
    GArray *namesakes;
};

static guint32 *number_names(GArray *namesakes, GHashTable *numbers, const GArray *list)
{
    guint32 *positions = g_new0(guint32, list->len);
    for (guint i = 0; i < list->len; i++) {
        hash_id name = g_array_index(list, struct named, i).name;
        positions[i] = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, ID_KEY(name)));
        if (positions[i] || !name)
            continue;
        positions[i] = namesakes->len;
        g_hash_table_insert(numbers, ID_KEY(name), GUINT_TO_POINTER(namesakes->len));
        g_array_set_size(namesakes, namesakes->len + 1);
    }
    return positions;
}

static guint32 vertex_at(const GArray *list, guint position)
{
    return g_array_index(list, struct named, position).vertex;
}

/* Returns the number of classes of records. */
static guint take_census(struct colouring *state)
{
    const GArray *records = state->graph->records;
    g_autoptr(GHashTable) sizes = id_table_new(NULL);
    EACH(struct namesakes, name, state->namesakes)
        *name = (struct namesakes){.meant = NO_VERTEX, .ambiguous = name->ambiguous};
    for (guint i = 0; i < records->len; i++) {
        guint32 record = vertex_at(records, i);
        hash_id colour = state->colours[record];
        guint32 size = GPOINTER_TO_UINT(g_hash_table_lookup(sizes, ID_KEY(colour))) + 1;
        g_hash_table_insert(sizes, ID_KEY(colour), GUINT_TO_POINTER(size));
        struct namesakes *name =
            &g_array_index(state->namesakes, struct namesakes, state->record_names[i]);
        name->mixed |= name->meant != NO_VERTEX && state->colours[name->meant] != colour;
        if (size > name->copies) {
            name->meant = record;
            name->copies = size;
        }
    }
    return g_hash_table_size(sizes);
}

/* The definition that the declaration at this position stands for, or NO_VERTEX. */
static guint32 definition_of(const struct colouring *state, guint position)
{
    const struct namesakes *name =
        &g_array_index(state->namesakes, struct namesakes, state->declared_names[position]);
    return name->ambiguous ? NO_VERTEX : name->meant;
}

static hash_id blend(const struct colouring *state, const struct vertex *vertex, hash_id colour)
{
    EACH_EDGE(edge, state->graph, vertex)
    colour = hash_mix(colour, state->colours[edge->target]);
    return colour;
}

/* Gives each declaration, pointer and part the colour that follows from those of the records. */
static void spread(struct colouring *state, bool through_pointers)
{
    const GArray *declarations = state->graph->declarations;
    for (guint i = 0; i < declarations->len; i++) {
        guint32 declaration = vertex_at(declarations, i), definition = definition_of(state, i);
        state->colours[declaration] = definition == NO_VERTEX
                                          ? (guintptr)state->vertices[declaration].node
                                          : state->colours[definition];
    }
    for (guint i = 0; i < state->graph->vertices->len; i++) {
        const struct vertex *vertex = &state->vertices[i];
        if (vertex->role == VERTEX_PART || (vertex->role == VERTEX_POINTER && through_pointers))
            state->colours[i] = blend(state, vertex, vertex->label);
    }
}

/* Ends with colours that are a fixed point: they are those before the round that split nothing. */
static void refine(struct colouring *state, bool through_pointers)
{
    const GArray *records = state->graph->records;
    g_autofree hash_id *next = g_new(hash_id, records->len);
    for (guint classes = take_census(state);; classes = take_census(state)) {
        spread(state, through_pointers);
        g_autoptr(GHashTable) distinct = id_table_new(NULL);
        for (guint i = 0; i < records->len; i++) {
            guint32 record = vertex_at(records, i);
            next[i] = blend(state, &state->vertices[record], state->colours[record]);
            g_hash_table_add(distinct, ID_KEY(next[i]));
        }
        if (g_hash_table_size(distinct) == classes)
            return;
        for (guint i = 0; i < records->len; i++)
            state->colours[vertex_at(records, i)] = next[i];
    }
}

/* New: for each vertex, the first of its colour. */
static guint32 *choose_copies(const struct colouring *state)
{
    const struct graph *graph = state->graph;
    guint32 *chosen = g_new(guint32, graph->vertices->len);
    g_autoptr(GHashTable) firsts = id_table_new(NULL);
    for (guint32 i = 0; i < graph->vertices->len; i++) {
        chosen[i] = i;
        enum vertex_role role = state->vertices[i].role;
        if (role == VERTEX_USER || role == VERTEX_DECLARATION)
            continue;
        gpointer first;
        if (g_hash_table_lookup_extended(firsts, ID_KEY(state->colours[i]), NULL, &first))
            chosen[i] = GPOINTER_TO_UINT(first);
        else
            g_hash_table_insert(firsts, ID_KEY(state->colours[i]), GUINT_TO_POINTER(i));
    }
    for (guint i = 0; i < graph->declarations->len; i++)
        if (definition_of(state, i) != NO_VERTEX)
            chosen[vertex_at(graph->declarations, i)] = chosen[definition_of(state, i)];
    return chosen;
}

static void redirect(const struct colouring *state, const guint32 *chosen)
{
    for (guint32 i = 0; i < state->graph->vertices->len; i++) {
        const struct vertex *vertex = &state->vertices[i];
        if (chosen[i] != i)
            continue;
        EACH_EDGE(edge, state->graph, vertex)
        if (chosen[edge->target] != edge->target)
            LLVMReplaceMDNodeOperandWith(
                vertex->node, edge->operand,
                LLVMValueAsMetadata(state->vertices[chosen[edge->target]].node));
    }
}

void share_debug_types(const GPtrArray *modules)
{
    g_autoptr(graph) types = graph_read(modules);
    g_autoptr(GArray) namesakes = ARRAY_OF(struct namesakes);
    g_autoptr(GHashTable) numbers = id_table_new(NULL);
    g_array_append_vals(namesakes, &(struct namesakes){.ambiguous = true}, 1);
    g_autofree guint32 *record_names = number_names(namesakes, numbers, types->records);
    g_autofree guint32 *declared_names = number_names(namesakes, numbers, types->declarations);
    g_autofree hash_id *colours = g_new(hash_id, types->vertices->len);
    struct colouring state = {types,          (const struct vertex *)types->vertices->data,
                              colours,        record_names,
                              declared_names, namesakes};
    for (guint i = 0; i < types->vertices->len; i++)
        colours[i] = state.vertices[i].label;

    refine(&state, false);
    EACH(struct namesakes, name, namesakes)
        name->ambiguous |= name->mixed;
    refine(&state, true);
    g_autofree guint32 *chosen = choose_copies(&state);
    redirect(&state, chosen);
}
