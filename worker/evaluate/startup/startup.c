#include "worker/evaluate/startup/startup.h"

#include "worker/evaluate/startup/machine.h"

struct constructor {
    guint64 priority;
    LLVMValueRef function;
};

static void list_constructors(LLVMModuleRef module, GArray *constructors)
{
    LLVMValueRef global = module ? LLVMGetNamedGlobal(module, "llvm.global_ctors") : NULL;
    LLVMValueRef list = global ? LLVMGetInitializer(global) : NULL;
    for (guint64 i = 0; list && i < type_part_count(LLVMTypeOf(list)); i++) {
        LLVMValueRef entry = LLVMGetAggregateElement(list, i);
        LLVMValueRef priority = LLVMIsAConstantInt(LLVMGetAggregateElement(entry, 0));
        struct constructor constructor = {priority ? LLVMConstIntGetZExtValue(priority) : 0,
                                          LLVMGetAggregateElement(entry, 1)};
        g_array_append_val(constructors, constructor);
    }
}

static int by_priority(gconstpointer a, gconstpointer b)
{
    return COMPARE(((const struct constructor *)a)->priority,
                   ((const struct constructor *)b)->priority);
}

static void run(struct machine *machine, LLVMValueRef pointer)
{
    LLVMValueRef function = memory_base(machine->memory, KNOWN(pointer));
    if (function && LLVMIsAFunction(function) && !LLVMIsDeclaration(function))
        machine_run(machine, function);
}

void startup_run(struct memory *memory, const GPtrArray *later, guint64 patience)
{
    g_autoptr(GArray) constructors = ARRAY_OF(struct constructor);
    EACH(struct unit, unit, memory->units->all)
        if (unit->starts)
            list_constructors(unit_module(memory->units, unit), constructors);
    g_array_sort(constructors, by_priority); /* it is stable */
    g_autoptr(GHashTable) models = id_table_new(NULL);
    struct machine machine = {memory, flow_new(), models, .patience = patience};
    EACH(const struct constructor, constructor, constructors)
        run(&machine, constructor->function);
    EACH_POINTER(struct LLVMOpaqueValue, function, later)
        run(&machine, function);
    flow_free(machine.flow);
}
