/* worker/evaluate/startup/memory.h: the program's memory while its start-up code is evaluated.
 *
 * Every object, on the stack and the heap too, is an LLVM global, so that every pointer is an LLVM
 * constant. An object *escapes* when its address goes where the evaluation cannot follow. Code that
 * cannot be evaluated is taken to change what has escaped, and nothing else. */
#ifndef TL_WORKER_EVALUATE_STARTUP_MEMORY_H
#define TL_WORKER_EVALUATE_STARTUP_MEMORY_H
#include "worker/evaluate/startup/units.h"
#include "worker/evaluate/value/image.h"

struct memory_object {
    struct image *image; /* NULL when its bytes cannot be had */
    const char *blocker; /* why not */
    const char *writer;  /* the first constructor that wrote to it, or may have */
    bool frozen;         /* it is constant from now on */
    bool forgotten;      /* every byte is unknown */
};

typedef struct memory {
    struct units *units;
    struct target_machine target;
    LLVMModuleRef scratch; /* holds the stack and the heap */
    GHashTable *objects;   /* by global */
    GHashTable *resolved;  /* global -> its definition */
    GPtrArray *stack;
    guint stack_used, heap_count;
    guint64 allocated;
    GPtrArray *escaped; /* objects' globals and functions, in order */
    GHashTable *has_escaped;
    bool changed;            /* since what has escaped was last forgotten */
    const char *constructor; /* the one that is running */
    GStringChunk *strings;
} memory;

/* `model` gives the target. */
struct memory *memory_new(struct units *units, LLVMModuleRef model);
void memory_free(struct memory *memory);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(memory, memory_free)

/* A string that lives as long as the memory. */
const char *memory_text(struct memory *memory, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The reason that a value depends on a global or function without a definition. */
const char *memory_undefined(struct memory *memory, LLVMValueRef declaration);

/* As address_of(), with the base followed to its definition. */
bool memory_address(struct memory *memory, LLVMValueRef constant, struct address *address);

/* The object or function into which a value points, or NULL. */
LLVMValueRef memory_base(struct memory *memory, struct known_value pointer);

/* NULL when `base` is NULL or not a variable. */
struct memory_object *memory_object(struct memory *memory, LLVMValueRef base);

/* New objects, all zeros. Lowering `stack_used` gives the stack's back. */
LLVMValueRef memory_push(struct memory *memory, guint64 size);
LLVMValueRef memory_allocate(struct memory *memory, guint64 size);

/* The image that holds `size` bytes at `pointer`, and their `offset`; NULL when there is none. */
struct image *memory_for_reading(struct memory *memory, LLVMValueRef pointer, guint64 size,
                                 guint64 *offset);
struct image *memory_for_writing(struct memory *memory, LLVMValueRef pointer, guint64 size,
                                 guint64 *offset);

/* These accept a NULL base. */
void memory_escape(struct memory *memory, LLVMValueRef base);
void memory_escape_value(struct memory *memory, struct known_value value);
void memory_escape_pointees(struct memory *memory, LLVMValueRef base);
void memory_forget(struct memory *memory, LLVMValueRef base, const char *blocker);
#endif
