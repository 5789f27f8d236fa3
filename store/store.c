#include "store/store.h"

#include <stdatomic.h>
#include <uv.h>

#include "common/error.h"
#include "store/bitcode.h"
#include "store/schema.h"
#include "store/sweep.h"

enum { MOST_IDLE_READERS = 8 };

struct store {
    char *folder;
    atomic_uint_fast64_t generation;
    atomic_int_fast64_t next_position;

    uv_mutex_t write_lock;
    struct db *writer;
    gint64 changes_at_begin;
    bool released; /* a write since the last sweep may have left something unused */

    uv_mutex_t pin_lock; /* taken before write_lock */
    int pins;

    uv_mutex_t readers_lock;
    GPtrArray *idle_readers;
};

struct store *store_open(const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, "index.db", NULL);
    struct db *writer = db_open(path, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, error);
    if (!writer)
        return NULL;
    db_script(writer, "PRAGMA synchronous = NORMAL; PRAGMA secure_delete = OFF;"
                      "PRAGMA foreign_keys = ON; PRAGMA temp_store = MEMORY;"
                      "PRAGMA cache_size = -49152; PRAGMA wal_autocheckpoint = 4000;"
                      "PRAGMA journal_size_limit = 16777216");
    bool usable = schema_prepare(writer, error);
    gint64 last = usable ? db_number(writer, "SELECT max(position) FROM module", "") : 0;
    if (!usable || !db_check(writer, error)) {
        db_close(writer);
        return NULL;
    }
    struct store *store = g_new0(struct store, 1);
    store->folder = g_strdup(folder);
    store->writer = writer;
    store->next_position = last + 1;
    store->idle_readers = g_ptr_array_new_with_free_func((GDestroyNotify)db_close);
    uv_mutex_init(&store->write_lock);
    uv_mutex_init(&store->pin_lock);
    uv_mutex_init(&store->readers_lock);
    bitcode_delete_unused(writer, folder);
    g_clear_error(&writer->error); /* the request that meets the same fault reports it */
    return store;
}

void store_close(struct store *store)
{
    g_ptr_array_unref(store->idle_readers);
    db_close(store->writer);
    uv_mutex_destroy(&store->write_lock);
    uv_mutex_destroy(&store->pin_lock);
    uv_mutex_destroy(&store->readers_lock);
    g_free(store->folder);
    g_free(store);
}

const char *store_folder(const struct store *store)
{
    return store->folder;
}

struct db *store_read_begin(struct store *store, GError **error)
{
    GPtrArray *idle = store->idle_readers;
    uv_mutex_lock(&store->readers_lock);
    struct db *reader = idle->len ? g_ptr_array_steal_index(idle, idle->len - 1) : NULL;
    uv_mutex_unlock(&store->readers_lock);
    if (!reader) {
        if (!(reader = db_open(store->writer->path, SQLITE_OPEN_READONLY, error)))
            return NULL;
        db_script(reader, "PRAGMA mmap_size = 4294967296; PRAGMA temp_store = MEMORY");
    }
    db_run(reader, "BEGIN", "");
    return reader;
}

void store_read_end(struct store *store, struct db *reader)
{
    db_run(reader, "COMMIT", "");
    uv_mutex_lock(&store->readers_lock);
    if (sqlite3_get_autocommit(reader->sqlite) && !reader->error &&
        store->idle_readers->len < MOST_IDLE_READERS)
        g_ptr_array_add(store->idle_readers, g_steal_pointer(&reader));
    uv_mutex_unlock(&store->readers_lock);
    db_close(reader);
}

struct db *store_write_begin(struct store *store)
{
    uv_mutex_lock(&store->write_lock);
    db_run(store->writer, "BEGIN IMMEDIATE", "");
    store->changes_at_begin = sqlite3_total_changes64(store->writer->sqlite);
    return store->writer;
}

static bool commit(struct db *writer, GError **error)
{
    db_run(writer, "COMMIT", "");
    if (db_check(writer, error))
        return true;
    sqlite3_exec(writer->sqlite, "ROLLBACK", NULL, NULL, NULL);
    return false;
}

bool store_write_end(struct store *store, GError **error)
{
    bool changed = sqlite3_total_changes64(store->writer->sqlite) != store->changes_at_begin;
    bool committed = commit(store->writer, error);
    store->released |= committed && changed;
    store->generation += committed && changed;
    uv_mutex_unlock(&store->write_lock);
    return committed;
}

guint64 store_generation(struct store *store)
{
    return store->generation;
}

void store_pin(struct store *store)
{
    uv_mutex_lock(&store->pin_lock);
    store->pins++;
    uv_mutex_unlock(&store->pin_lock);
}

/* A failed sweep loses nothing: its work stays listed for the next one. */
static void sweep(struct store *store)
{
    uv_mutex_lock(&store->write_lock);
    if (store->released) {
        db_run(store->writer, "BEGIN IMMEDIATE", "");
        sweep_released(store->writer, store->folder);
        store->released = !commit(store->writer, NULL);
    }
    uv_mutex_unlock(&store->write_lock);
}

void store_unpin(struct store *store)
{
    uv_mutex_lock(&store->pin_lock);
    if (--store->pins == 0)
        sweep(store);
    uv_mutex_unlock(&store->pin_lock);
}

gint64 store_reserve_positions(struct store *store, guint count)
{
    return atomic_fetch_add(&store->next_position, count);
}
