#include "daemon/ingest/containers.h"

#include "common/each.h"
#include "store/container.h"
#include "store/module.h"
#include "store/program.h"

static GHashTable *path_set(const GPtrArray *paths)
{
    GHashTable *set = g_hash_table_new(g_str_hash, g_str_equal);
    EACH_POINTER(char, path, paths)
        g_hash_table_add(set, path);
    return set;
}

guint container_settle(struct db *writer, const struct container *container)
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
    EACH_POINTER(const char, path, earlier) {
        struct module module;
        if (container->incomplete || g_hash_table_contains(now, path))
            continue;
        container_drop(writer, container->path, path);
        if (!container_shares(writer, container->path, path) &&
            module_by_path(writer, path, strings, &module))
            removed += module_remove(writer, module.id);
    }
    return removed;
}
