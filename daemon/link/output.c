#include "daemon/link/output.h"

#include <fcntl.h>
#include <unistd.h>

#include "common/each.h"
#include "common/endpoint.h"
#include "common/error.h"
#include "common/io.h"
#include "common/path.h"
#include "daemon/link/protocol.h"
#include "daemon/worker/worker.h"
#include "store/bitcode.h"

bool output_check(const struct output *output, const char *index, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(output->path);
    g_autofree char *database = g_build_filename(index, DATABASE_NAME, NULL);
    g_autofree char *kept = bitcode_path(index, NULL);
    if (g_str_has_prefix(output->path, database) || path_is_within(output->path, kept))
        return fail(error, ERROR_INVALID_PARAMS, "%s is part of the index; write it elsewhere",
                    output->path);
    if (g_file_test(output->path, G_FILE_TEST_IS_DIR))
        return fail(error, ERROR_STORAGE, "cannot write %s: it is a folder", output->path);
    return access(output->path, F_OK) == 0 || access(folder, W_OK) == 0 ||
           fail_errno(error, ERROR_STORAGE, "cannot write %s", output->path);
}

static bool copy(const char *from, const char *to, GError **error)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(from, false, error);
    return file && io_replace_file(to, g_mapped_file_get_contents(file),
                                   g_mapped_file_get_length(file), error);
}

static GVariant *encode_targets(const GArray *targets)
{
    if (!targets)
        return g_variant_new_maybe(G_VARIANT_TYPE("a" TARGET_FORMAT), NULL);
    GVariantBuilder list = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a" TARGET_FORMAT));
    EACH(const struct hook_target, target, targets)
        g_variant_builder_add(&list, TARGET_FORMAT, target->symbol, target->file, target->line);
    return g_variant_new_maybe(NULL, g_variant_builder_end(&list));
}

bool output_write(const struct output *output, const struct linked *program, const struct job *job,
                  struct written *written, GError **error)
{
    bool as_text = g_str_has_suffix(output->path, ".ll");
    *written = (struct written){0};
    if (!as_text && !output->strip_debug && !output->hook)
        return copy(program->path, output->path, error);

    /* The worker writes to a file without a name, so killing it leaves nothing behind. */
    g_autofree char *name = g_strconcat(program->path, ".XXXXXX", NULL);
    IO_AUTOCLOSE int scratch = g_mkstemp_full(name, O_RDWR | O_CLOEXEC, 0600);
    if (scratch < 0)
        return fail_errno(error, ERROR_STORAGE, "cannot create %s", name);
    unlink(name);
    g_autofree char *handle = g_strdup_printf("/proc/%d/fd/%d", getpid(), scratch);
    g_autoptr(worker) process = worker_new();
    GVariant *request = g_variant_new("(ssbbs@ma" TARGET_FORMAT ")", program->path, handle, as_text,
                                      output->strip_debug, output->hook ? output->hook : "",
                                      encode_targets(output->targets));
    g_autoptr(GVariant) answer =
        worker_call(process, REWRITE_TASK, request, WORKER_UNLIMITED, job, error);
    if (!answer)
        return false;
    worker_stop(process);
    gboolean hook_defined;
    g_variant_get(answer, REWRITTEN_FORMAT, &written->instrumented, &hook_defined);
    written->hook_defined = hook_defined;
    return copy(handle, output->path, error);
}
