#include "worker/link/flags.h"

#include "common/each.h"
#include "worker/llvm/ir/context.h"
#include "worker/llvm/ir/debug.h"

#define FLAGS "llvm.module.flags"

/* A flag is a tuple of these, as the language reference says. */
enum { FLAG_BEHAVIOUR, FLAG_NAME, FLAG_VALUE };
enum { BEHAVIOUR_ERROR = 1, BEHAVIOUR_WARNING = 2 };

static di_node find_flag(LLVMModuleRef module, const char *name)
{
    g_autoptr(GPtrArray) flags = di_named(module, FLAGS);
    EACH_POINTER(struct LLVMOpaqueMetadata, flag, flags)
        if (g_strcmp0(di_string(di_element(flag, FLAG_NAME)), name) == 0)
            return flag;
    return NULL;
}

static long long behaviour_of(di_node flag)
{
    long long behaviour;
    return di_number(di_element(flag, FLAG_BEHAVIOUR), &behaviour) ? behaviour : 0;
}

static void change_behaviour(LLVMModuleRef module, int from, int to)
{
    static const char *const packing_flags[] = {"EnableSplitLTOUnit", "UnifiedLTO"};
    LLVMTypeRef number = LLVMInt32TypeInContext(LLVMGetModuleContext(module));
    for (size_t i = 0; i < G_N_ELEMENTS(packing_flags); i++) {
        di_node flag = find_flag(module, packing_flags[i]);
        if (behaviour_of(flag) == from)
            di_replace(flag, FLAG_BEHAVIOUR, LLVMValueAsMetadata(LLVMConstInt(number, to, false)));
    }
}

void flags_relax(LLVMModuleRef module)
{
    change_behaviour(module, BEHAVIOUR_ERROR, BEHAVIOUR_WARNING);
}

void flags_restore(LLVMModuleRef program)
{
    change_behaviour(program, BEHAVIOUR_WARNING, BEHAVIOUR_ERROR);
}

/* New. A tuple is spelled out, since LLVM would print it by its address. */
static char *value_text(LLVMContextRef context, di_node value, int depth)
{
    long long number;
    if (di_number(value, &number))
        return g_strdup_printf("%lld", number);
    if (di_kind(value) != LLVMMDTupleMetadataKind)
        return value ? ir_take_message(LLVMPrintValueToString(LLVMMetadataAsValue(context, value)))
                     : g_strdup("null");
    GString *text = g_string_new("{");
    EACH_OPERAND(element, depth ? value : NULL) {
        g_autofree char *part = value_text(context, element.node, depth - 1);
        g_string_append_printf(text, "%s%s", element.at ? ", " : "", part);
    }
    return g_string_free(g_string_append_c(text, '}'), false);
}

char *flag_describe(LLVMModuleRef module, const char *name)
{
    enum { DEEPEST = 4 };
    di_node flag = find_flag(module, name);
    if (!flag)
        return g_strdup("");
    g_autofree char *value =
        value_text(LLVMGetModuleContext(module), di_element(flag, FLAG_VALUE), DEEPEST);
    if (behaviour_of(flag) == BEHAVIOUR_ERROR)
        return g_steal_pointer(&value);
    return g_strdup_printf("%s (merge behaviour %lld)", value, behaviour_of(flag));
}

hash_id flags_digest(LLVMModuleRef module)
{
    g_autoptr(GPtrArray) flags = di_named(module, FLAGS);
    hash_id digest = 0;
    EACH_POINTER(struct LLVMOpaqueMetadata, flag, flags) {
        const char *name = di_string(di_element(flag, FLAG_NAME));
        g_autofree char *value = name ? flag_describe(module, name) : NULL;
        digest = id_add_text(id_add_text(digest, name), value);
    }
    return digest;
}
