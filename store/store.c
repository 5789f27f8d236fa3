#include "store/store.h"

#include <pthread.h>
#include <stdatomic.h>

#include "common/endpoint.h"
#include "common/error.h"
#include "store/bitcode.h"
#include "store/folder.h"
#include "store/schema.h"
#include "store/sweep.h"

enum { MOST_IDLE_READERS = 8 };

struct store {
    char *folder;
    GError *unwritable; /* why the store is read-only, or NULL */
    atomic_uint_fast64_t generation;
    atomic_int_fast64_t next_position;

    pthread_mutex_t write_lock;
    struct db *writer;
    gint64 changes_at_begin;
    bool released; /* a write since the last sweep may have left something unused */
    bool littered; /* one has failed, which leaves the copies that were kept for it */

    pthread_mutex_t pin_lock; /* taken before write_lock */
    int pins;

    pthread_mutex_t readers_lock;
    GPtrArray *idle_readers;
};

static void sweep(struct store *store);

/* Looks without touching, since a database that is refused must stay as it is. */
static bool inspect(const char *folder, const char *path, bool *has_tables, GError **error)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return true;
    struct db *db =
        status.st_size ? db_open_frozen(path, error) : db_open(path, SQLITE_OPEN_READONLY, error);
    if (!db)
        return false;
    *has_tables = status.st_size && schema_exists(db);
    if (!*has_tables && bitcode_any_kept(folder))
        db_fail_damaged(db, "it is empty");
    bool usable = db_check(db, error);
    db_close(db);
    return usable;
}

static struct db *open_writer(const char *folder, const char *path, bool has_tables, GError **error)
{
    if (!has_tables)
        bitcode_delete_unused(NULL, folder); /* of a database that was deleted */
    struct db *writer = db_open(path, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, error);
    if (!writer)
        return NULL;
    /* Until the tables are safely on the disk, a power cut could leave an empty database. */
    if (!has_tables)
        schema_create(writer);
    db_script(writer, "PRAGMA synchronous = NORMAL; PRAGMA secure_delete = OFF;"
                      "PRAGMA foreign_keys = ON; PRAGMA temp_store = MEMORY;"
                      "PRAGMA cache_size = -49152; PRAGMA wal_autocheckpoint = 4000;"
                      "PRAGMA journal_size_limit = 16777216");
    return writer;
}

/* Does what a crash may have left undone. A request that meets the same fault reports it. */
static void recover(struct store *store)
{
    bitcode_mark_lost(store_write_begin(store), store->folder);
    store_write_end(store, NULL);
    store->released = store->littered = true;
    sweep(store);
}

struct store *store_open(const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, DATABASE_NAME, NULL);
    g_autoptr(GError) unwritable = NULL;
    bool has_tables = false;
    if (!inspect(folder, path, &has_tables, error) ||
        (!has_tables && !folder_check_writable(folder, error)))
        return NULL;
    struct db *writer = folder_check_writable(folder, &unwritable)
                            ? open_writer(folder, path, has_tables, error)
                            : db_open_frozen(path, error);
    if (!writer)
        return NULL;
    gint64 last = db_number(writer, "SELECT max(position) FROM module", "");
    if (!db_check(writer, error)) {
        db_close(writer);
        return NULL;
    }
    struct store *store = g_new0(struct store, 1);
    store->folder = g_strdup(folder);
    store->unwritable = g_steal_pointer(&unwritable);
    store->writer = writer;
    store->next_position = last + 1;
    store->idle_readers = g_ptr_array_new_with_free_func((GDestroyNotify)db_close);
    pthread_mutex_init(&store->write_lock, NULL);
    pthread_mutex_init(&store->pin_lock, NULL);
    pthread_mutex_init(&store->readers_lock, NULL);
    if (!store->unwritable)
        recover(store);
    return store;
}

void store_close(struct store *store)
{
    g_ptr_array_unref(store->idle_readers);
    db_close(store->writer);
    pthread_mutex_destroy(&store->write_lock);
    pthread_mutex_destroy(&store->pin_lock);
    pthread_mutex_destroy(&store->readers_lock);
    g_clear_error(&store->unwritable);
    g_free(store->folder);
    g_free(store);
}

const char *store_folder(const struct store *store)
{
    return store->folder;
}

bool store_is_read_only(const struct store *store)
{
    return store->unwritable;
}

bool store_check_writable(const struct store *store, GError **error)
{
    if (!store->unwritable)
        return folder_check_writable(store->folder, error);
    g_propagate_error(error, g_error_copy(store->unwritable));
    return false;
}

bool store_could_now_write(const struct store *store)
{
    return store->unwritable && folder_check_writable(store->folder, NULL);
}

struct db *store_connect(struct store *store, GError **error)
{
    const char *path = store->writer->path;
    struct db *reader = store->unwritable ? db_open_frozen(path, error)
                                          : db_open(path, SQLITE_OPEN_READONLY, error);
    if (reader)
        db_script(reader, "PRAGMA mmap_size = 4294967296; PRAGMA temp_store = MEMORY");
    return reader;
}

struct db *store_read_begin(struct store *store, GError **error)
{
    GPtrArray *idle = store->idle_readers;
    pthread_mutex_lock(&store->readers_lock);
    struct db *reader = idle->len ? g_ptr_array_steal_index(idle, idle->len - 1) : NULL;
    pthread_mutex_unlock(&store->readers_lock);
    if (reader && db_file_has_changed(reader))
        g_clear_pointer(&reader, db_close);
    if (!reader && !(reader = store_connect(store, error)))
        return NULL;
    db_run(reader, "BEGIN", "");
    return reader;
}

void store_read_end(struct store *store, struct db *reader)
{
    db_run(reader, "COMMIT", "");
    pthread_mutex_lock(&store->readers_lock);
    if (sqlite3_get_autocommit(reader->sqlite) && !reader->error &&
        store->idle_readers->len < MOST_IDLE_READERS)
        g_ptr_array_add(store->idle_readers, g_steal_pointer(&reader));
    pthread_mutex_unlock(&store->readers_lock);
    db_close(reader);
}

struct db *store_write_begin(struct store *store)
{
    pthread_mutex_lock(&store->write_lock);
    if (store->unwritable)
        store->writer->error = g_error_copy(store->unwritable);
    db_require_in_place(store->writer);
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
    store->littered |= !committed && !store->unwritable;
    store->generation += committed && changed;
    pthread_mutex_unlock(&store->write_lock);
    return committed;
}

guint64 store_generation(struct store *store)
{
    return store->generation;
}

void store_pin(struct store *store)
{
    pthread_mutex_lock(&store->pin_lock);
    store->pins++;
    pthread_mutex_unlock(&store->pin_lock);
}

/* A failed sweep loses nothing: its work stays listed for the next one. */
static void sweep(struct store *store)
{
    pthread_mutex_lock(&store->write_lock);
    if (store->littered || store->released)
        db_require_in_place(store->writer); /* or the copies are another index's by now */
    if (store->littered)
        bitcode_delete_unused(store->writer, store->folder);
    store->littered = false;
    if (store->released) {
        db_run(store->writer, "BEGIN IMMEDIATE", "");
        sweep_released(store->writer, store->folder);
        store->released = !commit(store->writer, NULL);
    }
    g_clear_error(&store->writer->error);
    pthread_mutex_unlock(&store->write_lock);
}

void store_unpin(struct store *store)
{
    pthread_mutex_lock(&store->pin_lock);
    if (--store->pins == 0)
        sweep(store);
    pthread_mutex_unlock(&store->pin_lock);
}

gint64 store_reserve_positions(struct store *store, guint count)
{
    return atomic_fetch_add(&store->next_position, count);
}
