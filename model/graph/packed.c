#include "model/graph/packed.h"

#include "model/graph/identity.h"

/* Beyond it, a spelling is cut short anyway. */
enum { DEEPEST_WRITTEN = 8 * DEEPEST_TYPE };

struct node_writer node_writer_of(struct type_graph *graph, struct pack_builder *pack,
                                  enum reference_kind references)
{
    return (struct node_writer){graph, pack, references, id_table_new(NULL)};
}

void node_writer_clear(struct node_writer *writer)
{
    g_hash_table_unref(writer->written);
}

static guint32 write_deep(struct node_writer *writer, struct type_node *type, int depth);

static struct node_record reference_to(struct node_writer *writer, struct type_node *type)
{
    struct type_node *known = node_bare(type);
    struct node_record record = {
        .key = writer->references == REFER_BY_KEY ? identity_key(writer->graph, known)
                                                  : identity_subject(writer->graph, known),
        .name = pack_add_text(writer->pack, type->spelled_name),
        .tag = type->tag == TAG_CLASS ? TAG_STRUCT : type->tag,
        .flags = type->flags & TYPE_TYPEDEF_NAMED,
        .shape = type->shape,
    };
    if (type->spelled_name != type->qualified_name)
        record.suffix = pack_add_text(writer->pack, type->qualified_name);
    return record;
}

static struct node_record record_of(struct node_writer *writer, struct type_node *type, int depth)
{
    struct pack_builder *pack = writer->pack;
    struct node_record record = {
        .bit_size = type->bit_size,
        .part_count = type->member_count,
        .align = type->align,
        .tag = type->tag,
        .shape = type->shape,
        .encoding = type->encoding,
        .vector = type->vector,
        .verbatim = type->verbatim != NULL,
    };
    record.base = write_deep(writer, type->base, depth + 1);
    record.owner = write_deep(writer, type->owner, depth + 1);
    /* The parts lie in a row, so what they lead to is written first. */
    EACH_RECORD(const struct node_member, part, type->members, type->member_count)
        write_deep(writer, part->type, depth + 1);
    record.first_part = pack->sections[PACK_NODE_PARTS]->len;
    EACH_RECORD(const struct node_member, part, type->members, type->member_count)
        pack_add(pack, PACK_NODE_PARTS,
                 &(struct node_part_record){part->bit_size,
                                            write_deep(writer, part->type, depth + 1), 0});
    if (type->verbatim) {
        record.name = pack_add_text(pack, type->verbatim->before);
        record.suffix = pack_add_text(pack, type->verbatim->after);
        record.resolved = pack_add_text(pack, type->verbatim->resolved);
    } else {
        record.name = pack_add_text(pack, type->spelled_name ? type->spelled_name : type->name);
    }
    return record;
}

static guint32 write_deep(struct node_writer *writer, struct type_node *type, int depth)
{
    gpointer known = NULL;
    if (!type || g_hash_table_lookup_extended(writer->written, type, NULL, &known) ||
        depth > DEEPEST_WRITTEN)
        return GPOINTER_TO_UINT(known);
    g_hash_table_insert(writer->written, type, NULL); /* a cycle in damaged input ends as void */
    struct node_record record =
        type->shape >= SHAPE_RECORD ? reference_to(writer, type) : record_of(writer, type, depth);
    guint32 number = pack_add(writer->pack, PACK_NODES, &record) + 1;
    g_hash_table_insert(writer->written, type, GUINT_TO_POINTER(number));
    return number;
}

guint32 node_write(struct node_writer *writer, struct type_node *type)
{
    return write_deep(writer, type, 0);
}

struct type_node *node_numbered(struct unpacked_nodes nodes, guint32 number)
{
    return number && number <= nodes.count ? &nodes.nodes[number - 1] : NULL;
}

static const char *text_or_empty(const struct pack *pack, text_ref text)
{
    return pack_text(pack, text) ? pack_text(pack, text) : "";
}

static void unpack_names(struct type_graph *graph, const struct pack *pack,
                         const struct node_record *record, struct type_node *type)
{
    if (record->verbatim) {
        struct verbatim text = {text_or_empty(pack, record->name),
                                text_or_empty(pack, record->suffix),
                                pack_text(pack, record->resolved)};
        type->verbatim = graph_keep(graph, g_memdup2(&text, sizeof text));
        return;
    }
    type->name = type->spelled_name = pack_text(pack, record->name);
    if (type->shape >= SHAPE_RECORD)
        type->qualified_name = record->suffix ? pack_text(pack, record->suffix) : type->name;
}

/* A node refers only to those before it, so even damaged ones have no cycle. */
struct unpacked_nodes nodes_unpack(struct type_graph *graph, const struct pack *pack)
{
    guint32 part_count = pack->sections[PACK_NODE_PARTS].count;
    struct node_member *parts = GRAPH_NEW(graph, struct node_member, part_count);
    struct unpacked_nodes done = {
        GRAPH_NEW(graph, struct type_node, pack->sections[PACK_NODES].count), 0};
    guint32 next_part = 0;
    EACH_PACKED(struct node_record, record, pack, PACK_NODES) {
        struct type_node *type = &done.nodes[done.count];
        *type = (struct type_node){
            .shape = MIN(record->shape, SHAPE_ENUM),
            .tag = record->tag,
            .encoding = record->encoding,
            .bit_size = bits_or_unknown(record->bit_size),
            .align = record->align,
            .flags = record->flags & TYPE_TYPEDEF_NAMED,
            .vector = record->vector,
            .base = node_numbered(done, record->base),
            .owner = node_numbered(done, record->owner),
            .key = record->key,
        };
        unpack_names(graph, pack, record, type);
        if (type->shape < SHAPE_RECORD && record->first_part == next_part &&
            next_part < part_count) {
            type->members = parts + next_part;
            type->member_count = MIN(record->part_count, part_count - next_part);
        }
        EACH_RECORD(struct node_member, member, type->members, type->member_count) {
            const struct node_part_record *part = pack_record(pack, PACK_NODE_PARTS, next_part++);
            member->bit_size = bits_or_unknown(part->count);
            member->type = node_numbered(done, part->node);
        }
        done.count++;
    }
    return done;
}
