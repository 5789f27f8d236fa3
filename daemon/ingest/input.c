#include "daemon/ingest/input.h"

#include <sys/stat.h>

#include "common/each.h"
#include "daemon/ingest/gather.h"
#include "toolchain/object.h"

/* The coarsest file times in use are two seconds apart. */
enum { SETTLED_SECONDS = 2 };

static void input_free(gpointer data)
{
    struct input *input = data;
    g_free(input->path);
    g_clear_pointer(&input->recipe, recipe_free);
    g_free(input->bitcode);
    g_free(input->known_content);
    g_free(input->refusal);
    g_free(input->warning);
    g_free(input);
}

GPtrArray *inputs_new(void)
{
    return g_ptr_array_new_with_free_func(input_free);
}

struct input *inputs_add(GPtrArray *inputs, const char *path)
{
    struct input *input = g_new0(struct input, 1);
    input->path = g_strdup(path);
    g_ptr_array_add(inputs, input);
    return input;
}

GPtrArray *inputs_expand(const GPtrArray *paths, const char *index, struct ingest_report *report)
{
    g_autoptr(gathering) found = gathering_new(index, NULL, report);
    EACH_POINTER(const char, path, paths)
        gather_path(found, path);
    return g_ptr_array_ref(found->inputs);
}

hash_id input_stamp(const char *path)
{
    g_autofree char *file = input_file(path);
    struct stat status;
    if (stat(file, &status) != 0 || time(NULL) - status.st_ctime <= SETTLED_SECONDS)
        return 0;
    gint64 parts[] = {status.st_ino,          status.st_size,        status.st_mtim.tv_sec,
                      status.st_mtim.tv_nsec, status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
    return id_add_bytes(ID_FILE, parts, sizeof parts);
}
