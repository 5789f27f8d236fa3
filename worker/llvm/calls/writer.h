/* worker/llvm/calls/writer.h: what the files of this folder share while they fill one pack. */
#ifndef TL_WORKER_LLVM_CALLS_WRITER_H
#define TL_WORKER_LLVM_CALLS_WRITER_H

#include "model/calls.h"
#include "worker/llvm/scan/source.h"
#include "worker/llvm/usage/place.h"

/* Each table gives one more than a position in the pack, unless its comment says otherwise. */
struct call_writer {
    struct scan *scan;
    struct tracer tracer;
    struct pack_builder pack;
    GHashTable *entities;   /* by IR value or struct source_function */
    GHashTable *cells;      /* by a hash of what they are */
    GHashTable *files;      /* by DIFile */
    GHashTable *numbers;    /* a number for each call through a pointer, and each local cell */
    GHashTable *written;    /* the set of hashes of the flows and words in the pack */
    GHashTable *ir_structs; /* subject or source type -> struct ir_struct */
    gint64 pointer_bits;
    bool has_classes; /* the module is C++ */

    /* The definition that is being read, and the place in it. */
    LLVMValueRef definition;
    guint32 owner;
    LLVMMetadataRef location;
    GHashTable *referred; /* the set of values and inlined calls that it has been seen to have */
    GHashTable *visited;  /* the set of values that one search for sources has passed */
};

/* entities.c */

/* Whether the value is a function, variable, alias or ifunc that has an entity. */
bool has_entity(LLVMValueRef value);
/* The function that the value is, through any aliases, or NULL. */
LLVMValueRef function_behind(LLVMValueRef value);
guint32 entity_of(struct call_writer *writer, LLVMValueRef global);
void entity_flag(struct call_writer *writer, LLVMValueRef global, enum entity_flag flag);
/* The entity of the function whose text holds `location`, and the place itself. Without a location
 * both are those of the definition that is being read. */
guint32 author_at(struct call_writer *writer, LLVMMetadataRef location);
struct source_point point_at(struct call_writer *writer, LLVMMetadataRef location);
guint32 signature_of(LLVMTypeRef function_type);
pointees pointees_of(const struct type_node *function_type);

/* cells.c */

enum { MOST_CELLS = 32, MOST_WORDS_COPIED = 128 };

/* The cells that an address may be of, or that a value may come from. */
struct cell_set {
    guint32 cells[MOST_CELLS];
    const char *names[MOST_CELLS]; /* as the code here calls each; may be NULL */
    guint count;
    bool has_data; /* besides, something that is declared as a number or a pointer to such */
    bool is_known; /* some type was found, even if it gave no cell */
    bool has_parameters;
    pointees parameters; /* shared by the pointers to functions among them */
};

static inline void cell_set_init(struct cell_set *set)
{
    set->count = 0;
    set->has_data = set->is_known = set->has_parameters = false;
    set->parameters = 0;
}

/* The first cells of every module. */
enum { UNKNOWN_CELL, POOL_CELL, ERASED_CELL };

guint32 cell_of(struct call_writer *writer, struct cell_record cell, const char *label);
const struct cell_record *cell_at(const struct call_writer *writer, guint32 position);
void cell_set_add(struct cell_set *set, guint32 cell, const char *name);
/* Notes that the value has been held by something of this type. */
void cell_set_note_type(struct cell_set *set, struct type_node *type);
/* A number that is the same for one value, and differs between two. */
guint32 number_of(struct call_writer *writer, LLVMValueRef value);
enum cell_content holding_of(struct type_node *type);
/* Adds a cell that is declared as `type`, if that may hold a function. NULL is an unknown type. */
void cell_set_add_declared(struct call_writer *writer, struct cell_set *set,
                           struct cell_record cell, struct type_node *type, const char *name);
/* Adds the cells that lie `offset` bits after the address. Returns whether its type is known. */
bool cells_at(struct call_writer *writer, const struct places *places, gint64 offset,
              struct cell_set *set);

/* flows.c */

/* Records where the instruction puts pointers, and for a call through one where that comes from. */
void flows_of_instruction(struct call_writer *writer, LLVMValueRef instruction, LLVMOpcode opcode);
void flows_of_initializer(struct call_writer *writer, LLVMValueRef global);
/* The function's address has been turned into a number. */
void flow_into_pool(struct call_writer *writer, LLVMValueRef function);

/* sources.c */

/* Adds the cells that the pointer `offset` bits into the value may have been read from. */
void sources_of(struct call_writer *writer, LLVMValueRef value, gint64 offset,
                struct cell_set *set);
/* Whether the value is surely the address of data. It is quick, and often cannot tell. */
bool is_data_address(LLVMValueRef value);
/* Whether the value is a local pointer that is only loaded and stored, and may hold a function.
 * It has no cell: what is loaded from it comes straight from what was stored. */
bool is_transparent(struct call_writer *writer, LLVMValueRef value);
/* The variable that the debug info says a value is, or is the address of; or NULL. */
const struct binding *binding_of(const struct call_writer *writer, LLVMValueRef value);

/* classes.c */

void record_classes(struct call_writer *writer);
/* False for a global that is no vtable. */
bool record_vtable(struct call_writer *writer, LLVMValueRef global);
/* Fills in the class, offset and slot, if the call is virtual. */
bool describe_virtual_call(struct call_writer *writer, LLVMValueRef call, struct site_record *site);

#endif
