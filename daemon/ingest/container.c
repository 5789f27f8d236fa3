#include "daemon/ingest/container.h"

#include "common/each.h"
#include "daemon/ingest/native.h"
#include "store/container.h"
#include "store/program.h"
#include "toolchain/trouble.h"

struct container *container_new(const char *path, enum container_kind kind)
{
    struct container made = {g_strdup(path), kind, g_ptr_array_new_with_free_func(g_free),
                             .gaps = notices_new()};
    return g_memdup2(&made, sizeof made);
}

void container_free(struct container *container)
{
    g_free(container->path);
    g_ptr_array_unref(container->members);
    g_array_unref(container->gaps);
    g_free(container);
}

static GHashTable *path_set(const GPtrArray *paths)
{
    GHashTable *set = g_hash_table_new(g_str_hash, g_str_equal);
    EACH_POINTER(char, path, paths)
        g_hash_table_add(set, path);
    return set;
}

static void record_gaps(struct db *writer, const struct container *container)
{
    if (!container->incomplete)
        container_forget_gaps(writer, container->path);
    EACH(const struct notice, gap, container->gaps)
        container_add_gap(writer,
                          (struct container_gap){container->path, gap->path, gap->message, false});
}

guint container_settle(struct db *writer, const char *index, const struct container *container)
{
    g_autoptr(GStringChunk) strings = g_string_chunk_new(1 << 12);
    g_autoptr(GPtrArray) earlier = container_members(writer, container->path, strings);
    g_autoptr(GArray) programs = container_programs(writer, container->path);
    g_autoptr(GHashTable) before = path_set(earlier), now = path_set(container->members);
    EACH_POINTER(const char, path, container->members) {
        if (g_hash_table_contains(before, path))
            continue;
        container_add(writer, container->path, path);
        EACH(const gint64, program, programs)
            program_append(writer, *program, path);
    }
    guint removed = 0;
    g_autoptr(GArray) troubles = trouble_list(index);
    EACH_POINTER(const char, path, earlier) {
        struct module module;
        if (container->incomplete || g_hash_table_contains(now, path))
            continue;
        container_drop(writer, container->path, path);
        EACH(const struct trouble, trouble, troubles)
            if (g_strcmp0(trouble->output, path) == 0)
                trouble_end(trouble);
        if (!container_shares(writer, container->path, path) &&
            module_by_path(writer, path, strings, &module))
            removed += module_remove(writer, module.id);
    }
    record_gaps(writer, container);
    if (container->kind == CONTAINER_DATABASE) {
        container_seal(writer, container->path);
        trouble_record(index, container->path, container->path, NULL); /* it was not trusted */
    }
    g_autoptr(GArray) held = container_modules_within(writer, container->path);
    if (!container->members->len && removed && program_of_library(writer, container->path))
        program_remove(writer, program_of_library(writer, container->path));
    else if (container->kind == CONTAINER_LINKED && held->len)
        native_record_program(writer, container->path, container->members);
    return removed;
}
