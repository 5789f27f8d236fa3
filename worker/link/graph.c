#include "worker/link/graph.h"

#include <string.h>

#include "common/each.h"
#include "worker/link/label.h"
#include "worker/llvm/ir/walk.h"

/* What a visit makes of a node, when that is no vertex. The node then stands for itself: LLVM has
 * uniqued it, or it has an identity of its own. */
#define ITSELF G_MAXUINT32

enum { DEEPEST = 1000 }; /* parts below that count as users, which bounds the recursion */

/* A node whose operands are still to be visited. */
struct pending {
    di_node node;
    guint32 vertex; /* ITSELF for a user */
};

struct graph_reader {
    struct debug_graph *graph;
    GHashTable *files;
    GHashTable *visited; /* one more than the vertex, by metadata; so 0 for ITSELF */
    GArray *pending;
    GArray *open_edges; /* of the nodes being visited, as a stack */
    unsigned loop_kind;
};

static guint32 visit(struct graph_reader *reader, di_node node, int depth);

static guint32 add_vertex(struct graph_reader *reader, di_node node, enum vertex_role role,
                          hash_id label)
{
    struct vertex vertex = {.node = node, .label = label, .role = role};
    g_array_append_val(reader->graph->vertices, vertex);
    return reader->graph->vertices->len - 1;
}

/* Pushes an open edge for each operand that is a vertex, and hashes the others into the label,
 * but for those that label_of_fields() looks at. */
static hash_id visit_operands(struct graph_reader *reader, di_node node, hash_id label, int depth)
{
    di_node name = di_part(node, DI_NAME), file = di_part(node, DI_FILE);
    di_node implied = has_implied_type(node) ? di_part(node, DI_TYPE) : NULL;
    for (int i = 0, count = di_count(node); i < count; i++) {
        di_node operand = di_element(node, i);
        /* Each only once: a scope may be the same node as the file, and it comes later. */
        if (operand == name)
            operand = name = NULL;
        else if (operand == file)
            operand = file = NULL;
        struct edge edge = {i, !operand || operand != implied, visit(reader, operand, depth)};
        if (edge.target != ITSELF)
            g_array_append_val(reader->open_edges, edge);
        label = hash_mix(label, edge.target != ITSELF ? 1 : (guintptr)operand);
    }
    return label;
}

static void close_edges(struct graph_reader *reader, guint32 number, guint first_open)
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

static guint32 visit_part(struct graph_reader *reader, di_node node, enum vertex_role role,
                          int depth)
{
    guint first_open = reader->open_edges->len;
    hash_id label = visit_operands(reader, node, 0, depth + 1);
    if (reader->open_edges->len == first_open && is_shared_by_llvm(node))
        return ITSELF;
    guint32 vertex =
        add_vertex(reader, node, role, hash_mix(label, label_of_fields(reader->files, node)));
    close_edges(reader, vertex, first_open);
    return vertex;
}

static guint32 postpone(struct graph_reader *reader, di_node node, enum vertex_role role)
{
    struct pending pending = {node, ITSELF};
    if (role != VERTEX_USER) {
        pending.vertex = add_vertex(reader, node, role, label_of_fields(reader->files, node));
        struct named named = {pending.vertex, label_of_name(node)};
        g_array_append_val(
            role == VERTEX_RECORD ? reader->graph->records : reader->graph->declarations, named);
    }
    g_array_append_val(reader->pending, pending);
    return pending.vertex;
}

static guint32 visit(struct graph_reader *reader, di_node node, int depth)
{
    enum vertex_role role;
    if (!role_of(node, &role))
        return ITSELF;
    gpointer known;
    if (g_hash_table_lookup_extended(reader->visited, node, NULL, &known))
        return GPOINTER_TO_UINT(known) - 1;
    guint32 vertex = is_part(role) && depth < DEEPEST
                         ? visit_part(reader, node, role, depth)
                         : postpone(reader, node, is_part(role) ? VERTEX_USER : role);
    /* A cycle of parts comes back here; its innermost visit, as a user, has been handed out. */
    if (!g_hash_table_insert(reader->visited, node, GUINT_TO_POINTER(vertex + 1))) {
        g_hash_table_insert(reader->visited, node, NULL);
        return ITSELF;
    }
    return vertex;
}

static void visit_pending(struct graph_reader *reader)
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

/* Visits the scopes of a location. Most are like the one before, which `last` holds. */
static void visit_location(struct graph_reader *reader, LLVMMetadataRef location,
                           LLVMMetadataRef last[2])
{
    if (!location)
        return;
    LLVMMetadataRef scope = LLVMDILocationGetScope(location);
    LLVMMetadataRef caller = LLVMDILocationGetInlinedAt(location);
    if (scope != last[0])
        visit(reader, scope, 0);
    for (LLVMMetadataRef at = caller; at && at != last[1]; at = LLVMDILocationGetInlinedAt(at))
        visit(reader, LLVMDILocationGetScope(at), 0);
    last[0] = scope;
    last[1] = caller;
}

static void visit_attached(struct graph_reader *reader, LLVMValueRef owner, di_node node)
{
    struct attachment attachment = {owner, visit(reader, node, 0)};
    if (attachment.vertex != ITSELF)
        g_array_append_val(reader->graph->attachments, attachment);
}

static void visit_attachments(struct graph_reader *reader, LLVMValueRef instruction,
                              LLVMMetadataRef last[2])
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    if (ir_is_call(opcode))
        visit_attached(reader, instruction,
                       di_attachment(instruction, reader->graph->allocation_kind));
    if (opcode != LLVMBr && opcode != LLVMSwitch)
        return;
    EACH_OPERAND(property, di_attachment(instruction, reader->loop_kind))
        if (di_kind(property.node) == LLVMDILocationMetadataKind)
            visit_location(reader, property.node, last);
}

/* The unit's lists do not lead to inlined functions, nor without optimisation to variables. One
 * node that is missed keeps its module's copy of every type that it leads to. */
static void visit_function(struct graph_reader *reader, LLVMValueRef function)
{
    LLVMMetadataRef last[2] = {0};
    visit_attached(reader, function, LLVMGetSubprogram(function));
    EACH_INSTRUCTION(instruction, function) {
        visit_location(reader, LLVMInstructionGetDebugLoc(instruction), last);
        visit_attachments(reader, instruction, last);
        EACH_DEBUG_RECORD(record, instruction) {
            visit_location(reader, record.location, last);
            visit(reader, record.variable, 0);
        }
    }
}

static void visit_module(struct graph_reader *reader, LLVMModuleRef module)
{
    g_autoptr(GPtrArray) units = di_units(module);
    if (!units->len)
        return;
    EACH_POINTER(struct LLVMOpaqueMetadata, unit, units)
        visit(reader, unit, 0);
    EACH_GLOBAL(global, module) {
        g_autoptr(GPtrArray) expressions = di_global_expressions(global);
        EACH_POINTER(struct LLVMOpaqueMetadata, expression, expressions)
            visit(reader, expression, 0);
    }
    EACH_FUNCTION(function, module) {
        visit_function(reader, function);
        visit_pending(reader);
    }
    visit_pending(reader);
}

static unsigned attachment_kind(LLVMContextRef context, const char *name)
{
    return LLVMGetMDKindIDInContext(context, name, strlen(name));
}

struct debug_graph *debug_graph_read(const GPtrArray *modules)
{
    LLVMContextRef context = LLVMGetModuleContext(modules->pdata[0]);
    struct debug_graph *graph = g_new(struct debug_graph, 1);
    *graph = (struct debug_graph){g_array_new(false, false, sizeof(struct vertex)),
                                  g_array_new(false, false, sizeof(struct edge)),
                                  ARRAY_OF(struct named),
                                  ARRAY_OF(struct named),
                                  ARRAY_OF(struct attachment),
                                  attachment_kind(context, "heapallocsite"),
                                  0};
    g_autoptr(GHashTable) files = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) visited = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) pending = g_array_new(false, false, sizeof(struct pending));
    g_autoptr(GArray) open_edges = g_array_new(false, false, sizeof(struct edge));
    struct graph_reader reader = {graph,   files,      visited,
                                  pending, open_edges, attachment_kind(context, "llvm.loop")};
    EACH_POINTER(struct LLVMOpaqueModule, module, modules) {
        visit_module(&reader, module);
        if (module == modules->pdata[0])
            graph->records_of_first = graph->records->len;
    }
    return graph;
}

void debug_graph_free(struct debug_graph *graph)
{
    g_array_unref(graph->vertices);
    g_array_unref(graph->edges);
    g_array_unref(graph->records);
    g_array_unref(graph->declarations);
    g_array_unref(graph->attachments);
    g_free(graph);
}
