/* A recipe has a list of the sets of files that its compiles have read. Bitcode is named by the
 * recipe and by the content of one such set. */
#include "client/cc/cache.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "common/each.h"
#include "common/endpoint.h"
#include "common/io.h"
#include "common/limits.h"
#include "common/path.h"
#include "common/pattern.h"
#include "toolchain/memo.h"
#include "toolchain/words.h"

/* Each shard is trimmed by itself, so that a compile looks at a small folder. */
enum { SHARDS = 16, MOST_SETS = 8 };

static guint64 recipe_key(const struct recipe *recipe)
{
    guint64 clang = files_stamp((char *[]){recipe->arguments[0], NULL});
    return words_hash(recipe->arguments,
                      words_hash((char *[]){recipe->directory, TYPELINK_VERSION, NULL}, clang));
}

static char *shard_name(guint64 key)
{
    return g_strdup_printf("cache/%x", (unsigned)(key % SHARDS));
}

static char *entry_path(const char *shard, guint64 name, const char *suffix)
{
    return g_strdup_printf("%s/%016" G_GINT64_MODIFIER "x%s", shard, name, suffix);
}

/* New: the folders that the build has searched before the compiler's own. */
static GPtrArray *header_folders(const struct recipe *recipe)
{
    GPtrArray *folders = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(folders, g_path_get_dirname(recipe->source));
    for (char **word = recipe->arguments; *word; word++)
        for (const char *const *option = PATTERNS("-I", "-iquote", "-isystem"); *option; option++) {
            const char *joined = g_str_has_prefix(*word, *option) ? *word + strlen(*option) : NULL;
            if (joined && (*joined || word[1]))
                g_ptr_array_add(folders, g_canonicalize_filename(*joined ? joined : word[1],
                                                                 recipe->directory));
        }
    return folders;
}

/* A new header may hide one that was read. It would be in one of the folders, under an entry that
 * has the name of some part of the old one's path. */
static guint64 add_rivals(guint64 hash, const struct recipe *recipe, char *const *files)
{
    g_autoptr(GPtrArray) folders = header_folders(recipe);
    EACH_POINTER(const char, folder, folders) {
        g_autoptr(GHashTable) entries =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
        for (const char *name; listing && (name = g_dir_read_name(listing));)
            g_hash_table_add(entries, g_strdup(name));
        for (char *const *file = files; *file; file++) {
            for (const char *tail = *file; tail; tail = strchr(tail, '/')) {
                tail += *tail == '/';
                char first[NAME_MAX + 1];
                g_strlcpy(first, tail, MIN(sizeof first, strcspn(tail, "/") + 1));
                g_autofree char *rival = g_hash_table_contains(entries, first)
                                             ? g_build_filename(folder, tail, NULL)
                                             : NULL;
                if (rival && !path_is_gone(rival))
                    hash = words_hash((char *[]){rival, NULL}, hash);
            }
        }
    }
    return hash;
}

/* 0 when a file cannot be read, or with `must_last` when it asks for the time. */
static guint64 content_key(const struct recipe *recipe, guint64 key, char *const *files,
                           bool must_last)
{
    for (char *const *name = files; *name; name++) {
        g_autofree char *path = recipe_file(recipe, *name), *text = NULL;
        gsize size;
        if (!g_file_get_contents(path, &text, &size, NULL) ||
            (must_last && (strstr(text, "__DATE__") || strstr(text, "__TIME__") ||
                           strstr(text, "__TIMESTAMP__"))))
            return 0;
        key = XXH3_64bits_withSeed(text, size, key);
    }
    return add_rivals(words_hash(files, key), recipe, files);
}

/* New: the sets, the latest first. */
static GVariant *read_sets(const char *path)
{
    g_autoptr(GBytes) found = io_map_file(path, NULL);
    g_autoptr(GBytes) bytes = found ? g_bytes_ref(found) : g_bytes_new(NULL, 0);
    return g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE("aaay"), bytes, false));
}

static bool mark_used(const char *path)
{
    return utimensat(AT_FDCWD, path, NULL, 0) == 0;
}

char *bitcode_cache_find(const char *index, struct recipe *recipe, guint64 *stamp)
{
    gint64 start = g_get_real_time();
    guint64 key = recipe_key(recipe);
    g_autofree char *name = shard_name(key), *shard = g_build_filename(index, name, NULL);
    g_autofree char *list = entry_path(shard, key, ".sets");
    g_autoptr(GVariant) sets = read_sets(list);
    for (gsize i = 0; i < g_variant_n_children(sets); i++) {
        g_auto(GStrv) files = NULL;
        g_variant_get_child(sets, i, "^aay", &files);
        g_autofree char *bitcode = entry_path(shard, content_key(recipe, key, files, false), ".bc");
        if (!mark_used(bitcode))
            continue;
        mark_used(list);
        g_strfreev(recipe->dependencies);
        recipe->dependencies = g_steal_pointer(&files);
        *stamp = recipe_stamp(recipe, start);
        return g_steal_pointer(&bitcode);
    }
    return NULL;
}

static void add_set(const char *list, char *const *files)
{
    g_autoptr(GVariant) earlier = read_sets(list);
    g_autoptr(GVariant) latest =
        g_variant_ref_sink(g_variant_new_bytestring_array((const char *const *)files, -1));
    g_auto(GVariantBuilder) builder = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("aaay"));
    g_variant_builder_add_value(&builder, latest);
    for (gsize i = 0; i < MIN(g_variant_n_children(earlier), MOST_SETS - 1); i++) {
        g_autoptr(GVariant) set = g_variant_get_child_value(earlier, i);
        if (g_variant_equal(set, latest))
            return;
        g_variant_builder_add_value(&builder, set);
    }
    g_autoptr(GVariant) sets = g_variant_ref_sink(g_variant_builder_end(&builder));
    unlink(list); /* replacing it would wait for the disk */
    io_replace_file(list, g_variant_get_data(sets), g_variant_get_size(sets), NULL);
}

struct cached_file {
    const char *path;
    gint64 size, used;
};

static int latest_first(gconstpointer a, gconstpointer b)
{
    return COMPARE(((const struct cached_file *)b)->used, ((const struct cached_file *)a)->used);
}

static void trim(const char *shard)
{
    g_autoptr(GPtrArray) paths = paths_in(shard);
    g_autoptr(GArray) files = ARRAY_OF(struct cached_file);
    EACH_POINTER(const char, path, paths) {
        struct stat status = {0};
        stat(path, &status);
        struct cached_file file = {path, status.st_size, file_time(status.st_mtim)};
        g_array_append_val(files, file);
    }
    g_array_sort(files, latest_first);
    gint64 room = limit(LIMIT_CACHE_MB) * MEGABYTE / SHARDS;
    EACH(const struct cached_file, file, files)
        if ((room -= file->size) < 0)
            unlink(file->path);
}

void bitcode_cache_keep(const char *index, const struct recipe *recipe, guint64 stamp,
                        const char *bitcode)
{
    guint64 key = recipe_key(recipe),
            content = content_key(recipe, key, recipe->dependencies, true);
    if (!content || !stamp || stamp != recipe_stamp(recipe, G_MAXINT64))
        return;
    g_autofree char *name = shard_name(key), *shard = index_make_folder(index, name);
    g_autoptr(GBytes) bytes = shard ? io_map_file(bitcode, NULL) : NULL;
    if (!bytes)
        return;
    g_autofree char *list = entry_path(shard, key, ".sets"),
                    *copy = entry_path(shard, content, ".bc");
    if (io_replace_file(copy, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), NULL))
        add_set(list, recipe->dependencies);
    trim(shard);
}
