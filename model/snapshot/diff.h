/* model/snapshot/diff.h: what changed from one snapshot to another. */
#ifndef TL_MODEL_SNAPSHOT_DIFF_H
#define TL_MODEL_SNAPSHOT_DIFF_H
#include "model/snapshot/change.h"
#include "model/snapshot/snapshot.h"

/* One step of the way from an export to a type. */
struct path_step {
    const char *text; /* a symbol, "parameter 2" or "options.next" */
    const struct path_step *from;
};

/* One type or one symbol that changed. */
struct finding {
    const struct outline *before, *after; /* the second is NULL when it can no longer be seen */
    const struct export *old_export,
        *new_export;              /* instead of those; the second is NULL when it is gone */
    GArray *changes;              /* struct change */
    const struct path_step *path; /* the last step of a shortest one; may be NULL */
};

/* It borrows from the snapshots. Each list is sorted by name. */
typedef struct diff {
    GPtrArray *added, *removed; /* struct outline */
    GPtrArray *added_exports;
    GArray *changed; /* struct finding */
    GPtrArray *notes;
    struct type_graph *memory; /* of the steps and notes */
} diff;

/* Both snapshots are plain, or both exported. */
struct diff *diff_new(const struct snapshot *before, const struct snapshot *after);
void diff_free(struct diff *diff);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(diff, diff_free)

/* Takes the finding's changes, and keeps it if there are any. */
void diff_add(struct diff *diff, struct finding finding);
void diff_note(struct diff *diff, const char *format, ...) G_GNUC_PRINTF(2, 3);

struct diff_options {
    const GPtrArray *ignores; /* globs for the changes to leave out; may be NULL */
    bool exported, headers;   /* what the user asked for */
};

/* The result of the `diff` command. Fails with ERROR_INPUT when the two cannot be compared. */
cJSON *diff_json(const struct snapshot *before, const struct snapshot *after,
                 struct diff_options options, GError **error);

/* New: the globs of an array of --ignore arguments. "@FILE" stands for the lines of that file, less
 * comments; a relative one lies in `folder`, or with NULL in the working directory. */
GPtrArray *ignores_expand(const cJSON *arguments, const char *folder, GError **error);
#endif
