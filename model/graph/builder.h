/* model/graph/builder.h: turns one module's graph into the records that modules share, and lists
 * those that the module holds. */
#ifndef TL_MODEL_GRAPH_BUILDER_H
#define TL_MODEL_GRAPH_BUILDER_H
#include "model/graph/graph.h"

/* What a worker carries from one module to the next of the same batch. */
struct batch_memory {
    GHashTable *sent;  /* ids of the shared records that the writer has been given */
    GHashTable *paths; /* resolved, by their spelling */
};

void batch_memory_init(struct batch_memory *memory);
void batch_memory_clear(struct batch_memory *memory);
/* A worker's own, which is emptied whenever another batch comes. */
struct batch_memory *batch_memory_for(guint64 batch);

struct module_builder {
    struct type_graph *graph;
    const char *folder;            /* against which a relative compilation directory is taken */
    const GPtrArray *former_paths; /* see builder_hold_file(); may be NULL */
    struct batch_memory *memory;
    struct pack_builder shared;
    GArray *items;
};

/* It borrows all three. */
void builder_init(struct module_builder *builder, struct type_graph *graph, const char *folder,
                  struct batch_memory *memory);
void builder_clear(struct module_builder *builder);

/* With -ffile-prefix-map, a unit's directory is relative to a folder that it does not name. This
 * takes the nearest one, at or above the module's, in which the unit's source is found. */
void builder_anchor(struct module_builder *builder, const struct source_file *unit);

/* True once for each id in a batch: the caller then adds the record to `builder->shared`. */
bool builder_first_sending(struct module_builder *builder, hash_id id);
/* Makes the module a holder of `item`, and returns builder_first_sending(). */
bool builder_hold(struct module_builder *builder, hash_id item);

/* Resolves the file's path, makes the module a holder of it, and returns it; NULL stays NULL.
 *
 * When kept bitcode is scanned again, the symbolic links of its day may be gone. So a path that is
 * not among `former_paths` becomes the one of them that ends most like it. */
struct source_file *builder_hold_file(struct module_builder *builder, struct source_file *file);

/* Makes the module hold the definition of `type` at this place; `file` may be NULL. */
void builder_define(struct module_builder *builder, hash_id type, struct source_file *file,
                    unsigned line);

struct written_member {
    struct member_record record; /* without its texts and its node */
    const char *name, *value;
    struct type_node *type;
};

/* Adds a type with its struct written_member, and fills in where they are. */
void builder_add_type(struct module_builder *builder, struct type_record record,
                      const GArray *members);

/* Writes every record, enum and typedef of the graph, whose types have been named. */
void builder_add_graph(struct module_builder *builder);

/* New: a classes_shape pack. */
GBytes *builder_classes(struct module_builder *builder);

/* New: an items_shape pack. */
GBytes *builder_items(struct module_builder *builder);
#endif
