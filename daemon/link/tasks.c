/* The worker's side of protocol.h. A process does one task and is then killed, so none of them
 * spends time on taking a context apart. */
#include <fcntl.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/DebugInfo.h>
#include <sched.h>
#include <sys/resource.h>

#include "common/each.h"
#include "common/error.h"
#include "common/io.h"
#include "daemon/ir/load.h"
#include "daemon/link/cache.h"
#include "daemon/link/protocol.h"
#include "daemon/link/worker/anchor.h"
#include "daemon/link/worker/flags.h"
#include "daemon/link/worker/instrument.h"
#include "daemon/link/worker/merge.h"
#include "daemon/link/worker/piece.h"
#include "daemon/link/worker/share.h"
#include "daemon/worker/task.h"

static struct ir_context *lasting_context(void)
{
    static struct ir_context *context;
    return context ? context : (context = ir_context_new());
}

static LLVMModuleRef link_pieces(enum stage stage, GVariant *files, GError **error)
{
    struct ir_context *context = lasting_context();
    g_autoptr(GArray) pieces = pieces_read(context, files, error);
    if (!pieces)
        return NULL;
    g_autoptr(GPtrArray) modules = g_ptr_array_new();
    EACH(const struct piece, piece, pieces) {
        flags_relax(piece->module);
        g_ptr_array_add(modules, piece->module);
    }
    /* Before the link, which then has far fewer nodes to go through. */
    task_progress("sharing debug types", 0, 1);
    share_debug_types(modules);
    LLVMModuleRef linked = merge_pieces(context, pieces, stage == STAGE_PROGRAM, error);
    if (linked && stage == STAGE_PROGRAM) {
        anchors_remove(linked);
        flags_restore(linked);
    }
    return linked;
}

/* Writing to memory would hold three copies at the link's peak. A full disk is a fatal error here.
 */
static void write_bitcode(void *module, int fd)
{
    LLVMWriteBitcodeToFD(module, fd, false, false);
}

static GVariant *link_task(GVariant *request, GError **error)
{
    guint8 stage;
    gboolean idle;
    const char *folder, *key;
    g_autoptr(GVariant) files = NULL;
    g_variant_get(request, "(yb&s&s@a" PIECE_FORMAT ")", &stage, &idle, &folder, &key, &files);
    if (idle) {
        setpriority(PRIO_PROCESS, 0, PRIO_MAX);
        sched_setscheduler(0, SCHED_IDLE, &(struct sched_param){0});
    }
    LLVMModuleRef linked = link_pieces(stage, files, error);
    if (!linked || (stage == STAGE_PROGRAM && !program_verify(linked, error)))
        return NULL;
    task_progress("writing the program", 0, 1);
    char *path = cache_store(folder, key, write_bitcode, linked, error);
    return path ? g_variant_new_take_string(path) : NULL;
}

static GVariant *flag_task(GVariant *request, GError **error)
{
    const char *flag;
    g_autoptr(GVariant) files = NULL;
    g_variant_get(request, "(&s@a" PIECE_FORMAT ")", &flag, &files);
    g_autoptr(GPtrArray) values = g_ptr_array_new_with_free_func(g_free);
    for (gsize i = 0; i < g_variant_n_children(files); i++) {
        g_autoptr(ir_context) context = ir_context_new();
        g_autoptr(GVariant) file = g_variant_get_child_value(files, i);
        LLVMModuleRef module = piece_parse(context, file, error);
        if (!module)
            return NULL;
        g_ptr_array_add(values, flag_describe(module, flag));
    }
    return g_variant_new_strv((const char *const *)values->pdata, values->len);
}

static bool write_program(LLVMModuleRef program, const char *path, bool as_text, GError **error)
{
    task_progress("writing the program", 0, 1);
    if (as_text) {
        char *message = NULL;
        bool failed = LLVMPrintModuleToFile(program, path, &message);
        g_autofree char *cause = ir_take_message(message);
        return !failed || fail(error, ERROR_STORAGE, "cannot write the text IR: %s", cause);
    }
    g_autoptr(GBytes) bitcode = ir_write_bitcode(program);
    IO_AUTOCLOSE int fd = open(path, O_WRONLY | O_CLOEXEC);
    return (fd >= 0 &&
            io_write_all(fd, g_bytes_get_data(bitcode, NULL), g_bytes_get_size(bitcode))) ||
           fail_errno(error, ERROR_STORAGE, "cannot write the bitcode");
}

static GVariant *rewrite_task(GVariant *request, GError **error)
{
    const char *input, *output, *hook;
    gboolean as_text, strip_debug;
    g_autoptr(GVariant) targets = NULL;
    g_variant_get(request, "(&s&sbb&sm@a" TARGET_FORMAT ")", &input, &output, &as_text,
                  &strip_debug, &hook, &targets);
    task_progress("reading the program", 0, 1);
    LLVMModuleRef program = cached_parse(lasting_context(), input, error);
    struct instrumented done = {0};
    if (!program || (*hook && !instrument_entries(program, hook, targets, &done, error)))
        return NULL;
    if (strip_debug)
        LLVMStripModuleDebugInfo(program);
    LLVMSetModuleIdentifier(program, PROGRAM_NAME, strlen(PROGRAM_NAME));
    if ((*hook && !program_verify(program, error)) ||
        !write_program(program, output, as_text, error))
        return NULL;
    return g_variant_new(REWRITTEN_FORMAT, done.functions, done.hook_defined);
}

const struct task link_tasks[] = {
    {LINK_TASK, link_task},
    {FLAG_TASK, flag_task},
    {REWRITE_TASK, rewrite_task},
    {0},
};
