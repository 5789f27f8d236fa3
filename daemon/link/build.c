#include "daemon/link/build.h"

#include <stdatomic.h>
#include <uv.h>

#include "common/error.h"
#include "common/limits.h"
#include "daemon/link/cache.h"
#include "daemon/link/protocol.h"
#include "daemon/worker/worker.h"

struct build {
    const struct plan *plan;
    enum priority priority;
    const struct job *job;
    GPtrArray *paths;   /* of each run's file */
    GPtrArray *missing; /* the runs to link, largest first so that the cores finish together */
    atomic_uint next, modules_done;
    guint modules_missing;
    _Atomic(GError *) error; /* the first */
};

/* Each call has a process of its own, since a context never gives memory back. */
static char *link_in_worker(const struct build *build, enum stage stage, const char *key,
                            GVariant *pieces, const struct job *job, GError **error)
{
    g_autoptr(worker) process = worker_new();
    GVariant *request =
        g_variant_new("(ybss@a" PIECE_FORMAT ")", stage, build->priority == PRIORITY_IDLE,
                      build->plan->folder, key, pieces);
    g_autoptr(GVariant) path =
        worker_call(process, LINK_TASK, request, WORKER_UNLIMITED, job, error);
    return path ? g_variant_dup_string(path, NULL) : NULL;
}

static bool is_abandoned(void *owner)
{
    struct build *build = owner;
    return build->error || !job_continues(build->job, NULL);
}

static void link_missing_runs(void *owner)
{
    struct build *build = owner;
    const struct job job = {.cancelled = is_abandoned, .owner = build};
    for (guint next; !build->error && (next = build->next++) < build->missing->len;) {
        const struct run *run = build->missing->pdata[next];
        GError *error = NULL;
        char *path = link_in_worker(build, STAGE_RUN, run->key,
                                    plan_pieces(build->plan, run->first, run->count), &job, &error);
        build->paths->pdata[run - (const struct run *)build->plan->runs->data] = path;
        if (path)
            job_progress(build->job, "linking modules", build->modules_done += run->count,
                         build->modules_missing);
        else if (!atomic_compare_exchange_strong(&build->error, &(GError *){NULL}, error))
            g_error_free(error);
    }
}

static int largest_first(const void *a, const void *b)
{
    return COMPARE((*(const struct run *const *)b)->size, (*(const struct run *const *)a)->size);
}

static bool link_runs(struct build *build, GError **error)
{
    EACH(struct run, run, build->plan->runs) {
        char *path = cache_find_sound(build->plan->folder, run->key);
        g_ptr_array_add(build->paths, path);
        if (!path) {
            g_ptr_array_add(build->missing, run);
            build->modules_missing += run->count;
        }
    }
    if (!build->missing->len)
        return true;
    g_ptr_array_sort(build->missing, largest_first);
    job_progress(build->job, "linking modules", 0, build->modules_missing);
    guint wanted = MIN(build->missing->len, limit(LIMIT_JOBS)) - 1, started = 0;
    g_autofree uv_thread_t *threads = g_new(uv_thread_t, wanted);
    while (started < wanted && uv_thread_create(&threads[started], link_missing_runs, build) == 0)
        started++;
    link_missing_runs(build);
    EACH_RECORD(uv_thread_t, thread, threads, started)
        uv_thread_join(thread);
    if (!build->error)
        return true;
    g_propagate_error(error, build->error);
    return false;
}

char *build_program(const struct plan *plan, enum priority priority, const struct job *job,
                    guint *runs_linked, GError **error)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free),
                         missing = g_ptr_array_new();
    struct build build = {plan, priority, job, .paths = paths, .missing = missing};
    *runs_linked = 1;
    if (plan->runs->len == 1)
        return link_in_worker(&build, STAGE_PROGRAM, plan->key,
                              plan_pieces(plan, 0, plan->modules->len), job, error);
    if (!link_runs(&build, error))
        return NULL;
    *runs_linked = missing->len;
    GVariantBuilder pieces = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a" PIECE_FORMAT));
    EACH_POINTER(const char, path, paths)
        g_variant_builder_add(&pieces, PIECE_FORMAT, path, "", "", NULL);
    return link_in_worker(&build, STAGE_PROGRAM, plan->key, g_variant_builder_end(&pieces), job,
                          error);
}
