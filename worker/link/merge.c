#include "worker/link/merge.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/DebugInfo.h>

#include "common/error.h"
#include "common/task/serve.h"
#include "model/content.h"
#include "worker/link/edit.h"
#include "worker/link/flags.h"
#include "worker/llvm/ir/load.h"
#include "worker/llvm/ir/walk.h"

struct ir_context *link_context(void)
{
    static struct ir_context *context;
    return context ? context : (context = ir_context_new());
}

LLVMModuleRef part_load(const struct link_part *part, bool strip_debug, GError **error)
{
    LLVMModuleRef module = ir_load_kept(link_context(), &part->module, error);
    if (!module)
        return NULL;
    if (strip_debug)
        LLVMStripModuleDebugInfo(module);
    edits_apply(module, part);
    flags_relax(module);
    return module;
}

bool merge_modules(LLVMModuleRef destination, const GPtrArray *modules, const GArray *parts,
                   GError **error)
{
    ir_linker_ref linker = ir_linker_new(destination);
    bool linked = true;
    for (guint i = 0; linked && i < modules->len; i++) {
        task_progress("linking", i, modules->len);
        linked = ir_linker_add(linker, modules->pdata[i],
                               g_array_index(parts, struct link_part, i).overrides);
    }
    ir_linker_free(linker);
    return linked ||
           fail(error, ERROR_LINK, "the modules do not link: %s", link_context()->errors->str);
}

/* New: the GError, or NULL. */
static gpointer find_fault(gpointer program)
{
    char *message = NULL;
    GError *error = NULL;
    bool failed = LLVMVerifyModule(program, LLVMReturnStatusAction, &message);
    g_autofree char *complaint = ir_take_message(message);
    if (failed)
        fail(&error, ERROR_LINK, "the linked program is invalid: %.2000s", g_strchomp(complaint));
    return error;
}

static bool is_sound(GError *fault, GError **error)
{
    if (fault)
        g_propagate_error(error, fault);
    return !fault;
}

bool program_verify(LLVMModuleRef program, GError **error)
{
    task_progress("verifying", 0, 1);
    return is_sound(find_fault(program), error);
}

/* A full disk is a fatal error here. */
static bool write_unverified(void *module, int fd, G_GNUC_UNUSED GError **error)
{
    ir_write_plain(module, fd);
    return true;
}

/* The verifier adds only to caches that the writer does not look at. The one thing that both would
 * make on demand is the parameters of declarations. */
static bool write_verified(void *program, int fd, GError **error)
{
    EACH_FUNCTION(function, program)
        LLVMGetFirstParam(function);
    GThread *verifier = g_thread_try_new("verifier", find_fault, program, NULL);
    ir_write_plain(program, fd);
    return is_sound(verifier ? g_thread_join(verifier) : find_fault(program), error);
}

char *program_store(LLVMModuleRef program, const char *folder, const char *key, bool verify,
                    GError **error)
{
    task_progress("writing the program", 0, 1);
    return cache_store(folder, key, verify ? write_verified : write_unverified, program, error);
}
