/* LLVMLinkModules2() goes through its whole destination at each call, so linking modules one after
 * another takes quadratic time. They are linked in groups, and the groups in turn. */
#include "worker/link/merge.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/Linker.h>

#include "common/error.h"
#include "common/task/serve.h"
#include "worker/link/anchor.h"

enum { GROUP_SIZE = 16 };

struct merge {
    struct ir_context *context;
    const struct link_part *parts;
    const GPtrArray *modules;
};

static LLVMModuleRef new_group(const struct merge *merge)
{
    /* An empty module: a destination keeps even what nothing refers to. */
    return LLVMModuleCreateWithNameInContext(PROGRAM_NAME, merge->context->llvm);
}

/* `from_start`: the destination holds all the program's modules before part `first`. */
static bool merge_into(const struct merge *merge, LLVMModuleRef destination, guint first, guint end,
                       bool from_start)
{
    guint count = end - first, groups = MIN(count, GROUP_SIZE);
    while (count > GROUP_SIZE && (groups - 1) * (groups - 1) >= count)
        groups--;
    for (guint i = 0; i < groups; i++) {
        guint from = first + (guint64)count * i / groups;
        guint to = first + (guint64)count * (i + 1) / groups;
        LLVMModuleRef source = merge->modules->pdata[from];
        if (to - from == 1) {
            task_progress("linking", from, merge->modules->len);
            if (!from_start)
                anchors_add(source, merge->parts[from].hints);
        } else {
            source = i == 0 ? destination : new_group(merge);
            if (!merge_into(merge, source, from, to, from_start && i == 0))
                return false;
        }
        if (source == destination)
            continue;
        if (from_start)
            anchors_withdraw_offers(source);
        if (LLVMLinkModules2(destination, source))
            return false;
    }
    return true;
}

LLVMModuleRef merge_modules(struct ir_context *context, const GPtrArray *modules,
                            const GArray *parts, bool from_start, GError **error)
{
    const struct merge merge = {context, (const struct link_part *)parts->data, modules};
    LLVMModuleRef linked = new_group(&merge);
    if (merge_into(&merge, linked, 0, modules->len, from_start))
        return linked;
    fail(error, ERROR_LINK, "the modules do not link: %s", context->errors->str);
    return NULL;
}

bool program_verify(LLVMModuleRef program, GError **error)
{
    task_progress("verifying", 0, 1);
    char *message = NULL;
    bool failed = LLVMVerifyModule(program, LLVMReturnStatusAction, &message);
    g_autofree char *complaint = ir_take_message(message);
    return !failed ||
           fail(error, ERROR_LINK, "the linked program is invalid: %.2000s", g_strchomp(complaint));
}
