#include "daemon/ingest/gather.h"

#include <fts.h>
#include <string.h>

#include "common/each.h"
#include "common/path.h"
#include "daemon/ingest/compile_commands.h"
#include "daemon/ingest/object.h"
#include "store/container.h"
#include "store/module.h"
#include "store/program.h"
#include "store/recipe.h"
#include "toolchain/trouble.h"

/* A search passes over what it cannot use, where a named file is refused. */
enum manner { NAMED, SEARCHED };

static void container_free(gpointer data)
{
    struct container *container = data;
    g_free(container->path);
    g_ptr_array_unref(container->members);
    g_free(container);
}

struct gathering *gathering_new(const char *index, struct db *reader, struct ingest_report *report)
{
    struct gathering *gathering = g_new(struct gathering, 1);
    *gathering = (struct gathering){
        .inputs = inputs_new(),
        .containers = g_ptr_array_new_with_free_func(container_free),
        .seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .index = index,
        .reader = reader,
        .report = report,
    };
    return gathering;
}

void gathering_free(struct gathering *gathering)
{
    g_ptr_array_unref(gathering->inputs);
    g_ptr_array_unref(gathering->containers);
    g_hash_table_unref(gathering->seen);
    g_free(gathering);
}

static bool is_first_visit(struct gathering *gathering, const char *path)
{
    return g_hash_table_add(gathering->seen, g_strdup(path));
}

void gather_input(struct gathering *gathering, const char *path, struct recipe *recipe,
                  struct container *container)
{
    if (container)
        g_ptr_array_add(container->members, g_strdup(path));
    if (!g_utf8_validate(path, -1, NULL))
        notice_add(gathering->report->refused, path, "its path is not UTF-8; rename it");
    else if (is_first_visit(gathering, path))
        inputs_add(gathering->inputs, path)->recipe = g_steal_pointer(&recipe);
    g_clear_pointer(&recipe, recipe_free);
}

struct container *gather_container(struct gathering *gathering, const char *path)
{
    struct container *container = g_new(struct container, 1);
    *container = (struct container){g_strdup(path), g_ptr_array_new_with_free_func(g_free), false};
    g_ptr_array_add(gathering->containers, container);
    return container;
}

static bool has_ir_suffix(const char *path)
{
    return g_str_has_suffix(path, ".ll") || g_str_has_suffix(path, ".bc");
}

static bool gather_known(struct gathering *gathering, const struct build_object *object)
{
    if (!gathering->reader)
        return false;
    g_autoptr(GArray) modules = object_known_modules(gathering->reader, object);
    g_autoptr(GStringChunk) strings = g_string_chunk_new(1024);
    bool found = false;
    EACH(const gint64, id, modules) {
        struct module module;
        if (!module_by_id(gathering->reader, *id, strings, &module))
            continue;
        gather_input(gathering, module.path, recipe_load(gathering->reader, module.path), NULL);
        found = true;
    }
    return found;
}

/* False when it stands for no module. */
static bool gather_object(struct gathering *gathering, const struct build_object *object,
                          struct container *container)
{
    if (gather_known(gathering, object))
        return true;
    if (!object_has_bitcode(object) && !has_ir_suffix(object->name))
        return false;
    gather_input(gathering, object->path, NULL, container);
    return true;
}

static bool gather_file(struct gathering *gathering, const char *path, enum manner manner);

static bool gather_member(struct gathering *gathering, const struct build_object *member,
                          struct container *container, enum manner manner)
{
    if (object_is_member(member))
        return gather_object(gathering, member, container);
    if (member->format == FORMAT_ARCHIVE)
        return gather_file(gathering, member->path, manner);
    /* What a search finds through a thin archive is a file like any other. */
    if (manner == SEARCHED)
        return member->file && gather_object(gathering, member, NULL);
    if (member->file)
        return gather_object(gathering, member, container);
    gather_input(gathering, member->path, NULL, container); /* to be refused with the cause */
    return true;
}

static bool gather_archive(struct gathering *gathering, const struct build_object *archive,
                           enum manner manner)
{
    const char *path = archive->path;
    struct ingest_report *report = gathering->report;
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) members = object_members(archive, &error);
    if (!members) {
        notice_add(manner == NAMED ? report->refused : report->warnings, path, error->message);
        return false;
    }
    struct container *container = gather_container(gathering, path);
    g_autoptr(GPtrArray) native = g_ptr_array_new();
    EACH_POINTER(const struct build_object, member, members)
        if (!gather_member(gathering, member, container, manner))
            g_ptr_array_add(native, member->path);
    bool found = native->len < members->len;
    container->incomplete = !found;
    if (manner == NAMED && !found)
        notice_add(report->refused, path,
                   "no member of the archive has bitcode; compile with clang -g and -emit-llvm or "
                   "-flto, or through 'typelink cc'");
    else if (manner == NAMED)
        EACH_POINTER(const char, member, native)
            notice_add(report->warnings, member, "this member has no bitcode, and is left out");
    return found;
}

static bool gather_file(struct gathering *gathering, const char *path, enum manner manner)
{
    g_autoptr(build_object) object = object_at(path);
    enum file_format format = object->format;
    if (format == FORMAT_ARCHIVE)
        return !is_first_visit(gathering, path) || gather_archive(gathering, object, manner);
    if (format == FORMAT_TEXT && manner == NAMED && g_str_has_suffix(path, ".json")) {
        if (is_first_visit(gathering, path))
            gather_compile_commands(gathering, path);
        return true;
    }
    if (object->elf_kind == ELF_OBJECT && gather_object(gathering, object, NULL))
        return true;
    if (manner == SEARCHED && format != FORMAT_BITCODE && !has_ir_suffix(path))
        return false;
    gather_input(gathering, path, NULL, NULL);
    return true;
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static bool is_skipped(const struct gathering *gathering, const FTSENT *folder)
{
    return strcmp(folder->fts_name, ".git") == 0 || strcmp(folder->fts_name, ".typelink") == 0 ||
           strcmp(folder->fts_path, gathering->index) == 0;
}

static void warn_of_empty_folder(struct gathering *gathering, const char *folder)
{
    g_autofree char *database = g_build_filename(folder, "compile_commands.json", NULL);
    notice_add(gathering->report->warnings, folder,
               g_file_test(database, G_FILE_TEST_EXISTS)
                   ? "the folder holds no bitcode; add its compile_commands.json instead"
                   : "the folder holds no bitcode; compile with clang -g -emit-llvm -c");
}

static void search_folder(struct gathering *gathering, const char *folder)
{
    bool found = false;
    FTS *tree = fts_open((char *[]){(char *)folder, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, by_name);
    for (FTSENT *entry; tree && (entry = fts_read(tree));) {
        if (entry->fts_info == FTS_D && is_skipped(gathering, entry)) {
            fts_set(tree, entry, FTS_SKIP);
        } else if (entry->fts_info == FTS_DNR) {
            notice_add(gathering->report->warnings, entry->fts_path, g_strerror(entry->fts_errno));
        } else if (g_file_test(entry->fts_path, G_FILE_TEST_IS_REGULAR)) {
            g_autofree char *path = entry->fts_info == FTS_F ? g_strdup(entry->fts_path)
                                                             : path_resolve(NULL, entry->fts_path);
            found |= gather_file(gathering, path, SEARCHED);
        }
    }
    if (tree)
        fts_close(tree);
    if (!found)
        warn_of_empty_folder(gathering, folder);
}

void gather_path(struct gathering *gathering, const char *path)
{
    struct recipe *recipe =
        gathering->reader && path_is_gone(path) ? recipe_load(gathering->reader, path) : NULL;
    if (recipe)
        gather_input(gathering, path, recipe, NULL);
    else if (g_file_test(path, G_FILE_TEST_IS_DIR))
        search_folder(gathering, path);
    else
        gather_file(gathering, path, NAMED);
}

static GHashTable *path_set(const GPtrArray *paths)
{
    GHashTable *set = g_hash_table_new(g_str_hash, g_str_equal);
    EACH_POINTER(char, path, paths)
        g_hash_table_add(set, path);
    return set;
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
    return removed;
}

GPtrArray *inputs_expand(const GPtrArray *paths, const char *index, struct ingest_report *report)
{
    g_autoptr(gathering) found = gathering_new(index, NULL, report);
    EACH_POINTER(const char, path, paths)
        gather_path(found, path);
    return g_ptr_array_ref(found->inputs);
}
