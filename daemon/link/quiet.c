#include "daemon/link/quiet.h"

#include <stdatomic.h>
#include <uv.h>

#define QUIET_NANOSECONDS G_GUINT64_CONSTANT(2000000000)

struct quiet {
    void (*chore)(void *owner, const struct job *job);
    void *owner;
    uv_thread_t thread;
    bool started;
    atomic_bool cancelled;

    uv_mutex_t lock;
    uv_cond_t wake;
    int disturbances;
    bool due, closing;
    guint64 since; /* the end of the last disturbance */
};

static bool is_cancelled(void *owner)
{
    return ((struct quiet *)owner)->cancelled;
}

static void do_chore(struct quiet *quiet)
{
    quiet->due = quiet->cancelled = false;
    uv_mutex_unlock(&quiet->lock);
    quiet->chore(quiet->owner, &(struct job){.cancelled = is_cancelled, .owner = quiet});
    uv_mutex_lock(&quiet->lock);
    quiet->due |= quiet->cancelled;
}

static void watch(void *owner)
{
    struct quiet *quiet = owner;
    uv_mutex_lock(&quiet->lock);
    while (!quiet->closing) {
        guint64 waited = uv_hrtime() - quiet->since;
        if (!quiet->due || quiet->disturbances)
            uv_cond_wait(&quiet->wake, &quiet->lock);
        else if (waited < QUIET_NANOSECONDS)
            uv_cond_timedwait(&quiet->wake, &quiet->lock, QUIET_NANOSECONDS - waited);
        else
            do_chore(quiet);
    }
    uv_mutex_unlock(&quiet->lock);
}

struct quiet *quiet_new(void (*chore)(void *owner, const struct job *job), void *owner)
{
    struct quiet *quiet = g_new0(struct quiet, 1);
    quiet->chore = chore;
    quiet->owner = owner;
    quiet->due = true;
    quiet->since = uv_hrtime();
    uv_mutex_init(&quiet->lock);
    uv_cond_init(&quiet->wake);
    quiet->started = uv_thread_create(&quiet->thread, watch, quiet) == 0;
    return quiet;
}

void quiet_free(struct quiet *quiet)
{
    uv_mutex_lock(&quiet->lock);
    quiet->closing = quiet->cancelled = true;
    uv_cond_signal(&quiet->wake);
    uv_mutex_unlock(&quiet->lock);
    if (quiet->started)
        uv_thread_join(&quiet->thread);
    uv_cond_destroy(&quiet->wake);
    uv_mutex_destroy(&quiet->lock);
    g_free(quiet);
}

void quiet_disturb_begin(struct quiet *quiet)
{
    uv_mutex_lock(&quiet->lock);
    quiet->disturbances++;
    quiet->cancelled = true;
    uv_mutex_unlock(&quiet->lock);
}

void quiet_disturb_end(struct quiet *quiet, bool changed)
{
    uv_mutex_lock(&quiet->lock);
    quiet->disturbances--;
    quiet->due |= changed;
    quiet->since = uv_hrtime();
    uv_cond_signal(&quiet->wake);
    uv_mutex_unlock(&quiet->lock);
}
