/* model/graph/usage_writer.h: makes one module's usage_shape pack, with each use once. */
#ifndef TL_MODEL_GRAPH_USAGE_WRITER_H
#define TL_MODEL_GRAPH_USAGE_WRITER_H
#include "model/graph/builder.h"
#include "model/usage.h"

struct usage_writer {
    struct module_builder *builder;
    struct pack_builder pack;
    GHashTable *uses; /* a hash of subject and user -> one more than the record's position */
};

void usage_writer_init(struct usage_writer *writer, struct module_builder *builder);
/* Clears the writer, and returns the pack. */
GBytes *usage_writer_finish(struct usage_writer *writer);

/* Its position in USAGE_FILES. Here and below, `file` may be NULL. */
guint32 usage_add_file(struct usage_writer *writer, struct source_file *file);

/* Fills in the names and the file, and returns the user's position. */
guint32 usage_add_user(struct usage_writer *writer, const char *name, const char *symbol,
                       struct source_file *file, struct user_record user);

/* The record stays valid until the next use is added. */
struct use_record *usage_add_use(struct usage_writer *writer, guint32 user, hash_id subject,
                                 struct source_file *file, unsigned line, enum use_how how);
#endif
