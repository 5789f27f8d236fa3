#include "daemon/ingest/input.h"

#include <fcntl.h>
#include <fts.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/each.h"
#include "common/io.h"
#include "common/path.h"
#include "daemon/ir/format.h"

/* The coarsest file times in use are two seconds apart. */
enum { SETTLED_SECONDS = 2 };

struct expansion {
    GPtrArray *inputs;
    GHashTable *seen;
    const char *index;
    struct ingest_report *report;
};

static void input_free(gpointer data)
{
    struct input *input = data;
    g_free(input->path);
    g_free(input->known_content);
    g_free(input->refusal);
    g_free(input->warning);
    g_free(input);
}

GPtrArray *inputs_new(void)
{
    return g_ptr_array_new_with_free_func(input_free);
}

void inputs_add(GPtrArray *inputs, const char *path)
{
    struct input *input = g_new0(struct input, 1);
    input->path = g_strdup(path);
    g_ptr_array_add(inputs, input);
}

static void add_file(struct expansion *expansion, const char *path)
{
    if (!g_utf8_validate(path, -1, NULL))
        notice_add(expansion->report->refused, path, "its path is not UTF-8; rename it");
    else if (g_hash_table_add(expansion->seen, g_strdup(path)))
        inputs_add(expansion->inputs, path);
}

static bool holds_ir(const char *path)
{
    if (g_str_has_suffix(path, ".ll") || g_str_has_suffix(path, ".bc"))
        return true;
    char start[8];
    IO_AUTOCLOSE int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    return fd >= 0 && io_read_all(fd, start, sizeof start) &&
           ir_format_of(start, sizeof start) == FORMAT_BITCODE;
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static bool is_skipped(const struct expansion *expansion, const FTSENT *folder)
{
    return strcmp(folder->fts_name, ".git") == 0 || strcmp(folder->fts_name, ".typelink") == 0 ||
           strcmp(folder->fts_path, expansion->index) == 0;
}

static void search_folder(struct expansion *expansion, const char *folder)
{
    bool found = false;
    FTS *tree = fts_open((char *[]){(char *)folder, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, by_name);
    for (FTSENT *entry; tree && (entry = fts_read(tree));) {
        if (entry->fts_info == FTS_D && is_skipped(expansion, entry)) {
            fts_set(tree, entry, FTS_SKIP);
        } else if (entry->fts_info == FTS_DNR) {
            notice_add(expansion->report->warnings, entry->fts_path, g_strerror(entry->fts_errno));
        } else if (g_file_test(entry->fts_path, G_FILE_TEST_IS_REGULAR) &&
                   holds_ir(entry->fts_path)) {
            g_autofree char *path = path_resolve(NULL, entry->fts_path);
            add_file(expansion, path);
            found = true;
        }
    }
    if (tree)
        fts_close(tree);
    if (!found)
        notice_add(expansion->report->warnings, folder,
                   "the folder holds no bitcode; compile with clang -g -emit-llvm -c");
}

GPtrArray *inputs_expand(const GPtrArray *paths, const char *index, struct ingest_report *report)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct expansion expansion = {inputs_new(), seen, index, report};
    EACH_POINTER(const char, path, paths) {
        if (g_file_test(path, G_FILE_TEST_IS_DIR))
            search_folder(&expansion, path);
        else
            add_file(&expansion, path);
    }
    return expansion.inputs;
}

hash_id input_stamp(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || time(NULL) - status.st_ctime <= SETTLED_SECONDS)
        return 0;
    gint64 parts[] = {status.st_ino,          status.st_size,        status.st_mtim.tv_sec,
                      status.st_mtim.tv_nsec, status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
    return id_add_bytes(ID_FILE, parts, sizeof parts);
}
