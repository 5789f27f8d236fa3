/* daemon/link/plan.h: what linking one program takes. It follows from the modules alone, so the
 * output depends neither on the machine nor on what was linked before. */
#ifndef TL_DAEMON_LINK_PLAN_H
#define TL_DAEMON_LINK_PLAN_H
#include "model/symbols.h"
#include "model/tasks.h"
#include "store/module.h"

/* Consecutive modules that one worker links. */
struct run {
    guint first, count;
    gint64 size;
    char *key; /* NULL before plan_complete() */
};

typedef struct plan {
    char *index, *folder; /* the second is the program's part of the cache */
    GStringChunk *strings;
    GArray *modules;   /* struct module */
    GPtrArray *native; /* the paths of the native ones, which are left out */
    gint64 size;       /* of their bitcode */
    GArray *runs;      /* struct run */
    char *key;         /* of the linked program */

    struct symbol_table *symbols; /* these two are NULL before plan_complete() */
    GArray *parts;                /* a struct link_part for each module */
} plan;

/* Quick: it reads only the list of modules. Fails with ERROR_NOT_FOUND for an unknown program. */
struct plan *plan_new(struct db *db, const char *index, const char *program, GError **error);
void plan_free(struct plan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(plan, plan_free)

/* Reads the symbols too. `db` must still have the snapshot that plan_new() saw. */
bool plan_complete(struct plan *plan, struct db *db, GError **error);

const struct module *plan_module(const struct plan *plan, guint position);

/* New: the struct link_part of a run of a complete plan, which owns what they point to. */
GArray *plan_parts(const struct plan *plan, const struct run *run);

/* New: the keys of the files that a complete plan makes, or as much as is known. Borrows them. */
GPtrArray *plan_keys(const struct plan *plan);
#endif
