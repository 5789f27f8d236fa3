/* model/snapshot/snapshot.h: the outlines of a program's types, and their file format, which
 * docs/guarding.md describes. */
#ifndef TL_MODEL_SNAPSHOT_SNAPSHOT_H
#define TL_MODEL_SNAPSHOT_SNAPSHOT_H
#include "common/json.h"
#include "model/snapshot/outline.h"

typedef struct snapshot {
    GPtrArray *types;      /* struct outline, owned */
    GStringChunk *strings; /* of the outlines that were read from text */
} snapshot;

struct snapshot *snapshot_new(void);
void snapshot_free(struct snapshot *snapshot);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(snapshot, snapshot_free)

/* Sorts the types and drops repeats. Writing and comparing need that. */
void snapshot_normalize(struct snapshot *snapshot);

/* These fail with ERROR_INPUT for what is not a snapshot, or is one of a newer format. */
struct snapshot *snapshot_parse(const char *text, size_t length, GError **error);
struct snapshot *snapshot_from_json(const cJSON *json, GError **error);
struct snapshot *snapshot_load(const char *path, GError **error);

/* Writes the file whole or not at all. Returns the result of the `snapshot` command. */
cJSON *snapshot_save(const struct snapshot *snapshot, const char *path, GError **error);

/* For the protocol: one line, which also has what only an index knows. */
cJSON *snapshot_json(const struct snapshot *snapshot);

/* A Type object, with null for what the outline does not know. */
cJSON *outline_type_json(const struct outline *outline);

/* What the reader and the writer of snapshots agree on. */

#define SNAPSHOT_FORMAT "typelink-snapshot"
enum { SNAPSHOT_VERSION = 1 };
#endif
