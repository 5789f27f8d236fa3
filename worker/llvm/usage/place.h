/* worker/llvm/usage/place.h: what a pointer points into.
 *
 * Following an address back to its base gives several answers at once: in `t->node.next` it is both
 * 0 bits into a `link` and 64 bits into a `task`. Each is a place. */
#ifndef TL_WORKER_LLVM_USAGE_PLACE_H
#define TL_WORKER_LLVM_USAGE_PLACE_H
#include "worker/llvm/scan/discover.h"
#include "worker/llvm/scan/ir_structs.h"

enum place_origin {
    PLACE_MEMBER,   /* the code selects a member of this struct */
    PLACE_ELEMENT,  /* the code steps through an array of it */
    PLACE_VARIABLE, /* a local variable points to it, or is it */
    PLACE_BASE,     /* the address starts at a global, a temporary, a loaded pointer or a result */
    PLACE_ALIAS,    /* alias analysis names it */
};

struct place {
    enum place_origin origin;
    struct type_node *type; /* bare, and never an array; NULL when only `subject` is known */
    hash_id subject;
    gint64 offset; /* bits */
    bool indexed;  /* a variable index, other than over whole objects, leads on from `offset` */
    gint64 member_size;            /* PLACE_MEMBER: of the member selected */
    const struct binding *binding; /* PLACE_VARIABLE */
    int step; /* how many address computations lie between here and the pointer */
};

enum { MOST_PLACES = 24 };

struct places {
    struct place found[MOST_PLACES]; /* innermost first */
    int count;
    LLVMValueRef base;
    bool coerced;  /* seen through an unnamed struct, as when passed in registers */
    gint64 offset; /* bits from `base`; UNKNOWN after a variable index */
};

/* What is known about the values of one function. */
struct tracer {
    struct scan *scan;
    GHashTable *global_bindings, *bindings; /* value -> its latest struct binding */
    GHashTable *pointees;                   /* value -> struct type_node, or NULL */
    GHashTable *alias_records;              /* TBAA node -> struct type_node, or NULL */
    unsigned tbaa_kind;
    int depth;
};

void tracer_init(struct tracer *tracer, struct scan *scan);
void tracer_clear(struct tracer *tracer);
/* Forgets the last function, and learns `count` bindings of the next. */
void tracer_enter(struct tracer *tracer, struct binding *bindings, size_t count);

/* `access` is the load or store that uses the pointer, or NULL. */
void trace_pointer(struct tracer *tracer, LLVMValueRef pointer, LLVMValueRef access,
                   struct places *places);

/* In optimised code: the place that the text of `function` most likely names, or NULL. */
const struct place *places_choose(const struct places *places,
                                  const struct source_function *function);

/* The type of the scalar that `pointer` points to, or NULL. */
struct type_node *trace_scalar(struct tracer *tracer, LLVMValueRef pointer, LLVMValueRef access);

/* The type of a call's result (0) or argument (from 1), where the callee's debug info tells. */
struct type_node *call_signature_type(struct scan *scan, LLVMValueRef call, unsigned position);
#endif
