/* A process does one task and is then killed, so none of them
 * spends time on taking a context apart. */
#include <fcntl.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/DebugInfo.h>
#include <sched.h>
#include <sys/resource.h>

#include "common/each.h"
#include "common/error.h"
#include "common/io.h"
#include "common/task/serve.h"
#include "model/content.h"
#include "worker/link/anchor.h"
#include "worker/link/flags.h"
#include "worker/link/instrument.h"
#include "worker/link/merge.h"
#include "worker/link/share.h"
#include "worker/link/tasks.h"
#include "worker/llvm/ir/load.h"

static struct ir_context *lasting_context(void)
{
    static struct ir_context *context;
    return context ? context : (context = ir_context_new());
}

static LLVMModuleRef load_part(struct ir_context *context, const char *folder,
                               const struct link_part *part, GError **error)
{
    if (!part->run_key)
        return ir_load_kept(context, &part->module, error);
    g_autofree char *path = NULL;
    while (!(path = cache_find(folder, part->run_key)))
        g_usleep(10 * G_TIME_SPAN_MILLISECOND);
    return ir_load_trusted(context, path, error);
}

static LLVMModuleRef link_parts(const struct link_request *request, GError **error)
{
    struct ir_context *context = lasting_context();
    g_autoptr(GPtrArray) modules = g_ptr_array_new();
    EACH(const struct link_part, part, request->parts) {
        task_progress("reading", modules->len, request->parts->len);
        LLVMModuleRef module = load_part(context, request->folder, part, error);
        if (!module)
            return NULL;
        flags_relax(module);
        g_ptr_array_add(modules, module);
    }
    /* Before the link, which then has far fewer nodes to go through. */
    task_progress("sharing debug types", 0, 1);
    share_debug_types(modules);
    LLVMModuleRef linked = merge_modules(context, modules, request->parts, request->whole, error);
    if (linked && request->whole) {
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

bool run_link(const void *message, GError **error)
{
    const struct link_request *request = message;
    if (request->idle) {
        setpriority(PRIO_PROCESS, 0, PRIO_MAX);
        sched_setscheduler(0, SCHED_IDLE, &(struct sched_param){0});
    }
    LLVMModuleRef linked = link_parts(request, error);
    if (!linked || (request->whole && !program_verify(linked, error)))
        return false;
    task_progress("writing the program", 0, 1);
    g_autofree char *path =
        cache_store(request->folder, request->key, write_bitcode, linked, error);
    return path && task_answer(&(struct text_item){path});
}

bool run_flag(const void *message, GError **error)
{
    const struct flag_request *request = message;
    g_autoptr(GPtrArray) values = g_ptr_array_new_with_free_func(g_free);
    EACH(const struct link_part, part, request->parts) {
        g_autoptr(ir_context) context = ir_context_new();
        LLVMModuleRef module = ir_load_kept(context, &part->module, error);
        if (!module)
            return false;
        g_ptr_array_add(values, flag_describe(module, request->flag));
    }
    g_autoptr(GArray) texts = text_items(values);
    return task_answer(&(struct text_list){texts});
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

bool run_rewrite(const void *message, GError **error)
{
    const struct rewrite_request *request = message;
    task_progress("reading the program", 0, 1);
    LLVMModuleRef program = ir_load_trusted(lasting_context(), request->input, error);
    struct rewrite_reply reply = {0};
    if (!program || (request->hook && !instrument_entries(program, request, &reply, error)))
        return false;
    if (request->strip_debug)
        LLVMStripModuleDebugInfo(program);
    LLVMSetModuleIdentifier(program, PROGRAM_NAME, strlen(PROGRAM_NAME));
    return (!request->hook || program_verify(program, error)) &&
           write_program(program, request->output, request->as_text, error) && task_answer(&reply);
}
