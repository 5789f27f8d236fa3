/* model/snapshot/diff.h: what changed from one snapshot to another. */
#ifndef TL_MODEL_SNAPSHOT_DIFF_H
#define TL_MODEL_SNAPSHOT_DIFF_H
#include "model/snapshot/change.h"
#include "model/snapshot/snapshot.h"

struct changed_type {
    const struct outline *before, *after;
    GArray *changes; /* struct change */
    bool breaking;
};

/* It borrows the outlines. Each list is sorted by name. */
typedef struct diff {
    GPtrArray *added, *removed;
    GArray *changed; /* struct changed_type */
} diff;

struct diff *diff_new(const struct snapshot *before, const struct snapshot *after);
void diff_free(struct diff *diff);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(diff, diff_free)

/* The result of the `diff` command. */
cJSON *diff_json(const struct snapshot *before, const struct snapshot *after);
#endif
