#include "daemon/link/worker/graph.h"

#include "common/each.h"
#include "daemon/ir/walk.h"
#include "daemon/link/worker/label.h"

/* What a visit makes of a node, when that is no vertex. The node then stands for itself: LLVM has
 * uniqued it, or it has an identity of its own. */
#define ITSELF G_MAXUINT32

enum { DEEPEST = 1000 }; /* parts below that count as users, which bounds the recursion */

/* A node whose operands are still to be visited. */
struct pending {
    di_node node;
    guint32 vertex; /* ITSELF for a user */
};

struct reader {
    struct graph *graph;
    LLVMContextRef context;
    struct labeller *labeller;
    GHashTable *visited; /* one more than the vertex, by metadata; so 0 for ITSELF */
    GArray *pending;
    GArray *open_edges; /* of the nodes being visited, as a stack */
};

static guint32 visit(struct reader *reader, di_node node, int depth);

static guint32 add_vertex(struct reader *reader, di_node node, enum vertex_role role, hash_id label)
{
    struct vertex vertex = {.node = node, .label = label, .role = role};
    g_array_append_val(reader->graph->vertices, vertex);
    return reader->graph->vertices->len - 1;
}

/* Pushes an open edge for each operand that is a vertex, and hashes the others into the label. */
static hash_id visit_operands(struct reader *reader, di_node node, hash_id label, int depth)
{
    LLVMMetadataKind kind = di_kind(node);
    int name = di_position(kind, DI_NAME), file = di_position(kind, DI_FILE);
    for (int i = 0, count = LLVMGetMDNodeNumOperands(node); i < count; i++) {
        if (i == name) { /* LLVM uniques strings, and this makes no wrapper for a type's name */
            label = hash_mix(label, (guintptr)di_text(node, DI_NAME));
            continue;
        }
        di_node operand = LLVMGetOperand(node, i);
        struct edge edge = {i, operand && i != file ? visit(reader, operand, depth) : ITSELF};
        if (edge.target != ITSELF)
            g_array_append_val(reader->open_edges, edge);
        label = hash_mix(label, edge.target != ITSELF ? 1
                                : i == file           ? label_of_file(reader->labeller, operand)
                                                      : (guintptr)operand);
    }
    return label;
}

static void close_edges(struct reader *reader, guint32 number, guint first_open)
{
    struct vertex *vertex = &g_array_index(reader->graph->vertices, struct vertex, number);
    vertex->first_edge = reader->graph->edges->len;
    vertex->edge_count = reader->open_edges->len - first_open;
    if (vertex->edge_count)
        g_array_append_vals(reader->graph->edges,
                            &g_array_index(reader->open_edges, struct edge, first_open),
                            vertex->edge_count);
    g_array_set_size(reader->open_edges, first_open);
}

static guint32 visit_part(struct reader *reader, di_node node, enum vertex_role role, int depth)
{
    guint first_open = reader->open_edges->len;
    hash_id label = visit_operands(reader, node, 0, depth + 1);
    if (reader->open_edges->len == first_open && !label_has_file(node))
        return ITSELF;
    guint32 vertex =
        add_vertex(reader, node, role, hash_mix(label, label_of_fields(reader->labeller, node)));
    close_edges(reader, vertex, first_open);
    return vertex;
}

static guint32 postpone(struct reader *reader, di_node node, enum vertex_role role)
{
    struct pending pending = {node, ITSELF};
    if (role != VERTEX_USER) {
        pending.vertex = add_vertex(reader, node, role, label_of_fields(reader->labeller, node));
        struct named named = {pending.vertex, label_of_name(node)};
        g_array_append_val(
            role == VERTEX_RECORD ? reader->graph->records : reader->graph->declarations, named);
    }
    g_array_append_val(reader->pending, pending);
    return pending.vertex;
}

static guint32 visit(struct reader *reader, di_node node, int depth)
{
    enum vertex_role role;
    if (!role_of(node, &role))
        return ITSELF;
    gpointer known;
    if (g_hash_table_lookup_extended(reader->visited, node, NULL, &known))
        return GPOINTER_TO_UINT(known) - 1;
    bool is_part = role == VERTEX_PART || role == VERTEX_POINTER;
    guint32 vertex = is_part && depth < DEEPEST
                         ? visit_part(reader, node, role, depth)
                         : postpone(reader, node, is_part ? VERTEX_USER : role);
    /* A cycle of parts comes back here; its innermost visit, as a user, has been handed out. */
    if (!g_hash_table_insert(reader->visited, node, GUINT_TO_POINTER(vertex + 1))) {
        g_hash_table_insert(reader->visited, node, NULL);
        return ITSELF;
    }
    return vertex;
}

static void visit_pending(struct reader *reader)
{
    for (guint i = 0; i < reader->pending->len; i++) {
        struct pending next = g_array_index(reader->pending, struct pending, i);
        if (next.vertex == ITSELF) {
            visit_operands(reader, next.node, 0, 0);
            if (reader->open_edges->len)
                close_edges(reader, add_vertex(reader, next.node, VERTEX_USER, 0), 0);
            continue;
        }
        hash_id label = visit_operands(reader, next.node, 0, 0);
        struct vertex *vertex = &g_array_index(reader->graph->vertices, struct vertex, next.vertex);
        vertex->label = hash_mix(vertex->label, label);
        close_edges(reader, next.vertex, 0);
    }
    g_array_set_size(reader->pending, 0);
}

static void visit_root(struct reader *reader, LLVMMetadataRef root)
{
    if (root)
        visit(reader, LLVMMetadataAsValue(reader->context, root), 0);
}

/* Visits the scopes of a location. Most are like the one before, which `last` holds. */
static void visit_location(struct reader *reader, LLVMMetadataRef location, LLVMMetadataRef last[2])
{
    if (!location)
        return;
    LLVMMetadataRef scope = LLVMDILocationGetScope(location);
    LLVMMetadataRef caller = LLVMDILocationGetInlinedAt(location);
    if (scope != last[0])
        visit_root(reader, scope);
    for (LLVMMetadataRef at = caller; at && at != last[1]; at = LLVMDILocationGetInlinedAt(at))
        visit_root(reader, LLVMDILocationGetScope(at));
    last[0] = scope;
    last[1] = caller;
}

/* The unit's lists do not lead to inlined functions, nor without optimisation to variables. */
static void visit_function(struct reader *reader, LLVMValueRef function, unsigned heap_kind)
{
    LLVMMetadataRef last[2] = {0};
    visit_root(reader, LLVMGetSubprogram(function));
    EACH_INSTRUCTION(instruction, function) {
        visit_location(reader, LLVMInstructionGetDebugLoc(instruction), last);
        di_node allocated = LLVMGetMetadata(instruction, heap_kind);
        if (allocated)
            visit(reader, allocated, 0);
        for (LLVMDbgRecordRef record = LLVMGetFirstDbgRecord(instruction); record;
             record = LLVMGetNextDbgRecord(record)) {
            visit_location(reader, LLVMDbgRecordGetDebugLoc(record), last);
            if (LLVMDbgRecordGetKind(record) != LLVMDbgRecordLabel)
                visit_root(reader, LLVMDbgVariableRecordGetVariable(record));
        }
    }
}

static void visit_module(struct reader *reader, LLVMModuleRef module)
{
    g_autoptr(GPtrArray) units = di_units(module);
    if (!units->len)
        return;
    EACH_POINTER(struct LLVMOpaqueValue, unit, units)
        visit(reader, unit, 0);
    EACH_GLOBAL(global, module) {
        g_autoptr(GPtrArray) expressions = di_global_expressions(global);
        EACH_POINTER(struct LLVMOpaqueValue, expression, expressions)
            visit(reader, expression, 0);
    }
    static const char heap[] = "heapallocsite";
    unsigned heap_kind = LLVMGetMDKindIDInContext(reader->context, heap, sizeof heap - 1);
    EACH_FUNCTION(function, module) {
        visit_function(reader, function, heap_kind);
        visit_pending(reader);
    }
    visit_pending(reader);
}

struct graph *graph_read(const GPtrArray *modules)
{
    struct graph *graph = g_new(struct graph, 1);
    *graph = (struct graph){g_array_new(false, false, sizeof(struct vertex)),
                            g_array_new(false, false, sizeof(struct edge)), ARRAY_OF(struct named),
                            ARRAY_OF(struct named)};
    g_autoptr(labeller) labels = labeller_new(modules->pdata[0]);
    g_autoptr(GHashTable) visited = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) pending = g_array_new(false, false, sizeof(struct pending));
    g_autoptr(GArray) open_edges = g_array_new(false, false, sizeof(struct edge));
    struct reader reader = {
        graph, LLVMGetModuleContext(modules->pdata[0]), labels, visited, pending, open_edges};
    EACH_POINTER(struct LLVMOpaqueModule, module, modules)
        visit_module(&reader, module);
    return graph;
}

void graph_free(struct graph *graph)
{
    g_array_unref(graph->vertices);
    g_array_unref(graph->edges);
    g_array_unref(graph->records);
    g_array_unref(graph->declarations);
    g_free(graph);
}
