#include "daemon/ingest/object.h"

#include "common/each.h"
#include "common/error.h"
#include "common/path.h"
#include "daemon/ir/archive.h"
#include "daemon/ir/format.h"
#include "store/module.h"
#include "store/recipe.h"

struct object *object_read(const char *path)
{
    struct object *object = g_new(struct object, 1);
    *object = (struct object){g_strdup(path), g_path_get_basename(path), NULL, true};
    /* Read, not mapped: a build may truncate the file meanwhile. */
    char *data;
    gsize size;
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR) && g_file_get_contents(path, &data, &size, NULL))
        object->bytes = g_bytes_new_take(data, size);
    return object;
}

void object_free(struct object *object)
{
    g_free(object->path);
    g_free(object->name);
    g_bytes_unref(object->bytes);
    g_free(object);
}

static struct object *member_object(const struct object *archive,
                                    const struct archive_member *member)
{
    if (!member->data) {
        g_autofree char *folder = g_path_get_dirname(archive->path);
        g_autofree char *path = path_resolve(folder, member->name);
        return object_read(path);
    }
    size_t offset = member->data - (const guint8 *)g_bytes_get_data(archive->bytes, NULL);
    struct object *object = g_new(struct object, 1);
    *object = (struct object){member_path(archive->path, member->name, member->occurrence),
                              g_path_get_basename(member->name),
                              g_bytes_new_from_bytes(archive->bytes, offset, member->size), false};
    return object;
}

GPtrArray *object_members(const struct object *archive, GError **error)
{
    if (!archive->bytes) {
        fail(error, ERROR_INPUT, "cannot read it");
        return NULL;
    }
    g_autoptr(GArray) members = archive_members(g_bytes_get_data(archive->bytes, NULL),
                                                g_bytes_get_size(archive->bytes), error);
    if (!members)
        return NULL;
    GPtrArray *objects = g_ptr_array_new_with_free_func((GDestroyNotify)object_free);
    EACH(const struct archive_member, member, members)
        g_ptr_array_add(objects, member_object(archive, member));
    return objects;
}

hash_id object_digest(const struct object *object)
{
    return object->bytes ? id_add_bytes(ID_FILE, g_bytes_get_data(object->bytes, NULL),
                                        g_bytes_get_size(object->bytes))
                         : 0;
}

bool object_has_bitcode(const struct object *object)
{
    return object->bytes && ir_bitcode_in(g_bytes_get_data(object->bytes, NULL),
                                          g_bytes_get_size(object->bytes), &(size_t){0});
}

static bool is_current(struct db *reader, gint64 id)
{
    g_autoptr(GStringChunk) strings = g_string_chunk_new(1024);
    struct module module;
    g_autoptr(recipe) made =
        module_by_id(reader, id, strings, &module) ? recipe_load(reader, module.path) : NULL;
    return made && module.stamp && recipe_stamp(made, G_MAXINT64) == module.stamp;
}

GArray *object_known_modules(struct db *reader, const struct object *object)
{
    GArray *modules = object_modules(reader, object_digest(object), object->path, object->name);
    if (modules->len || !object->bytes)
        return modules;
    g_array_unref(modules);
    modules = object_modules_at(reader, object->path);
    EACH(const gint64, module, modules)
        if (*module && !is_current(reader, *module))
            return g_array_set_size(modules, 0);
    return modules;
}
