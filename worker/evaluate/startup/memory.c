#include "worker/evaluate/startup/memory.h"

#include "common/limits.h"
#include "model/name.h"
#include "worker/llvm/ir/walk.h"

enum { MOST_HEAP_MB = 64, LONGEST_ALIAS_CHAIN = 16 };

static void object_free(gpointer data)
{
    struct memory_object *object = data;
    image_free(object->image);
    g_free(object);
}

struct memory *memory_new(struct units *units, LLVMModuleRef model)
{
    LLVMContextRef context = units->context->llvm;
    LLVMTargetDataRef layout = LLVMGetModuleDataLayout(model);
    struct memory made = {
        .units = units,
        .target = {context, layout, LLVMCreateBuilderInContext(context),
                   LLVMByteOrder(layout) == LLVMBigEndian},
        .scratch = LLVMModuleCreateWithNameInContext("", context),
        .objects = id_table_new(object_free),
        .resolved = id_table_new(NULL),
        .stack = g_ptr_array_new(),
        .escaped = g_ptr_array_new(),
        .has_escaped = id_table_new(NULL),
        .strings = g_string_chunk_new(1024),
    };
    LLVMSetTarget(made.scratch, LLVMGetTarget(model));
    return g_memdup2(&made, sizeof made);
}

void memory_free(struct memory *memory)
{
    LLVMDisposeBuilder(memory->target.folder);
    g_hash_table_unref(memory->objects);
    g_hash_table_unref(memory->resolved);
    g_hash_table_unref(memory->has_escaped);
    g_ptr_array_unref(memory->stack);
    g_ptr_array_unref(memory->escaped);
    g_string_chunk_free(memory->strings);
    g_free(memory);
}

const char *memory_text(struct memory *memory, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return g_string_chunk_insert_const(memory->strings, text);
}

const char *memory_undefined(struct memory *memory, LLVMValueRef declaration)
{
    g_autofree char *name = demangle(ir_name(declaration), false);
    return memory_text(memory, "it depends on %s%s, which %s", name,
                       LLVMIsAFunction(declaration) ? "()" : "",
                       units_disagree_on(memory->units, ir_name(declaration))
                           ? "several modules define; choose among them with --program"
                           : "no module defines");
}

static LLVMValueRef resolve(struct memory *memory, LLVMValueRef global)
{
    LLVMValueRef definition = g_hash_table_lookup(memory->resolved, global);
    if (!definition) {
        definition = units_resolve(memory->units, global);
        g_hash_table_insert(memory->resolved, global, definition);
    }
    return definition;
}

bool memory_address(struct memory *memory, LLVMValueRef constant, struct address *address)
{
    guint64 offset = 0;
    for (int i = 0; i < LONGEST_ALIAS_CHAIN && address_of(&memory->target, constant, address);
         i++) {
        offset += address->offset;
        *address =
            (struct address){address->base ? resolve(memory, address->base) : NULL, (gint64)offset};
        if (!address->base || !LLVMIsAGlobalAlias(address->base))
            return true;
        constant = LLVMAliasGetAliasee(address->base);
    }
    return false;
}

LLVMValueRef memory_base(struct memory *memory, struct known_value pointer)
{
    struct address address;
    return memory_address(memory, pointer.constant, &address) ? address.base : pointer.within;
}

static struct memory_object *add_object(struct memory *memory, LLVMValueRef global, guint64 size)
{
    struct memory_object *object = g_new0(struct memory_object, 1);
    object->image = image_new(&memory->target, size);
    if (!object->image)
        object->blocker =
            memory_text(memory, "it involves an object of more than %d MB", LARGEST_IMAGE_MB);
    g_hash_table_insert(memory->objects, global, object);
    return object;
}

struct memory_object *memory_object(struct memory *memory, LLVMValueRef base)
{
    struct memory_object *object = g_hash_table_lookup(memory->objects, base);
    if (object || !base || !LLVMIsAGlobalVariable(base))
        return object;
    LLVMValueRef initializer = LLVMGetInitializer(base);
    LLVMTypeRef type = LLVMGlobalGetValueType(base);
    bool sized = initializer && LLVMTypeIsSized(type);
    object = add_object(memory, base, sized ? LLVMABISizeOfType(memory->target.layout, type) : 0);
    object->frozen = LLVMIsGlobalConstant(base);
    if (!sized) {
        g_clear_pointer(&object->image, image_free);
        object->blocker = memory_undefined(memory, base);
    } else if (object->image && !LLVMIsNull(initializer)) {
        image_write(object->image, 0, initializer);
    }
    return object;
}

static LLVMValueRef add_global(struct memory *memory, const char *name)
{
    LLVMTypeRef byte = LLVMInt8TypeInContext(memory->target.context);
    LLVMValueRef global = LLVMAddGlobal(memory->scratch, byte, name);
    LLVMSetInitializer(global, LLVMConstNull(byte));
    return global;
}

LLVMValueRef memory_push(struct memory *memory, guint64 size)
{
    if (memory->stack_used == memory->stack->len)
        g_ptr_array_add(memory->stack,
                        add_global(memory, memory_text(memory, "(stack %u)", memory->stack_used)));
    LLVMValueRef slot = memory->stack->pdata[memory->stack_used++];
    if (g_hash_table_remove(memory->has_escaped, slot))
        g_ptr_array_remove(memory->escaped, slot);
    add_object(memory, slot, size);
    return slot;
}

LLVMValueRef memory_allocate(struct memory *memory, guint64 size)
{
    LLVMValueRef block = add_global(memory, memory_text(memory, "(heap %u)", ++memory->heap_count));
    bool fits = size <= MOST_HEAP_MB * MEGABYTE - memory->allocated;
    memory->allocated += fits ? size : 0;
    struct memory_object *object = add_object(memory, block, fits ? size : G_MAXUINT64);
    if (!fits)
        object->blocker = memory_text(memory, "start-up allocates more than %d MB", MOST_HEAP_MB);
    return block;
}

static struct memory_object *object_holding(struct memory *memory, LLVMValueRef pointer,
                                            guint64 size, guint64 *offset)
{
    struct address address;
    if (!memory_address(memory, pointer, &address))
        return NULL;
    struct memory_object *object = memory_object(memory, address.base);
    *offset = address.offset;
    return object && image_holds(object->image, *offset, size) ? object : NULL;
}

struct image *memory_for_reading(struct memory *memory, LLVMValueRef pointer, guint64 size,
                                 guint64 *offset)
{
    struct memory_object *object = object_holding(memory, pointer, size, offset);
    return object ? object->image : NULL;
}

static void note_write(struct memory *memory, struct memory_object *object)
{
    object->writer = object->writer ? object->writer : memory->constructor;
}

struct image *memory_for_writing(struct memory *memory, LLVMValueRef pointer, guint64 size,
                                 guint64 *offset)
{
    struct memory_object *object = object_holding(memory, pointer, size, offset);
    if (!object)
        return NULL;
    note_write(memory, object);
    object->forgotten = false;
    memory->changed = true;
    return object->image;
}

void memory_escape(struct memory *memory, LLVMValueRef base)
{
    if (base && g_hash_table_add(memory->has_escaped, base)) {
        g_ptr_array_add(memory->escaped, base);
        memory->changed = true;
    }
}

void memory_escape_value(struct memory *memory, struct known_value value)
{
    LLVMValueRef constant = value.constant, base = memory_base(memory, value);
    memory_escape(memory, base);
    for (int i = 0; constant && !base && i < LLVMGetNumOperands(constant); i++)
        if (LLVMIsAConstant(LLVMGetOperand(constant, i)))
            memory_escape_value(memory, KNOWN(LLVMGetOperand(constant, i)));
}

void memory_escape_pointees(struct memory *memory, LLVMValueRef base)
{
    const struct memory_object *object = memory_object(memory, base);
    if (!object || !object->image || object->forgotten)
        return;
    EACH_RECORD(const struct cell, cell, object->image->cells, object->image->size)
        if (cell->kind == CELL_SYMBOLIC && cell->byte == 0)
            memory_escape_value(memory, KNOWN(cell->whole));
}

void memory_forget(struct memory *memory, LLVMValueRef base, const char *blocker)
{
    struct memory_object *object = memory_object(memory, base);
    if (!object || object->frozen || object->forgotten)
        return;
    memory_escape_pointees(memory, base);
    note_write(memory, object);
    if (object->image)
        image_forget(object->image, 0, object->image->size, blocker);
    object->forgotten = true;
}
