/* worker/llvm/scan/source.h: the debug info of one module as plain structs. */
#ifndef TL_WORKER_LLVM_SCAN_SOURCE_H
#define TL_WORKER_LLVM_SCAN_SOURCE_H
#include "worker/llvm/scan/scan.h"

enum shape {
    SHAPE_BASIC,
    SHAPE_TYPEDEF,
    SHAPE_QUALIFIED,
    SHAPE_POINTER, /* references and pointers to members too */
    SHAPE_ARRAY,
    SHAPE_FUNCTION,
    SHAPE_RECORD,
    SHAPE_ENUM,
};

/* Also an array's dimension (`bit_size` is the count) or a function's result or parameter. */
struct source_member {
    enum member_kind kind;
    const char *name, *value;
    struct source_type *type;
    gint64 bit_offset, bit_size;
    unsigned align; /* bytes, when asked for */
    bool bit_field;
};

/* A NULL type is void. */
struct source_type {
    di_node node;
    enum shape shape;
    unsigned tag;
    const char *name; /* without its scope */
    gint64 bit_size;
    unsigned align;
    unsigned flags; /* enum type_flag */
    bool vector;
    bool ordered; /* no member starts before the field before it ends */
    struct source_type *base;
    struct source_member *members;
    unsigned member_count;

    struct source_type *naming_typedef; /* of a record or enum without a name */
    struct source_type *definition;     /* of a declaration, when the module has one too */
    /* These are filled in by identity.c when first asked for. */
    const char *qualified_name;
    const char *spelled_name; /* of a typedef: qualified only by namespaces */
    hash_id key, id, nameless, ir_name, spelling;
    hash_id ir_name_in_crate; /* older rustc leaves out the name of the crate that it compiles */
    struct {
        bool known;
        hash_id target;
        unsigned flags, align;
    } as_member;
};

struct source_function {
    di_node node;
    struct source_type *type;
    bool defined;
    const char *symbol; /* NULL when it was only inlined */
    guint32 user;       /* one more than its position in USAGE_USERS; 0 until it has one */
};

struct source_variable {
    di_node node;
    struct source_type *type;
    struct source_function *function; /* NULL for a global */
    const char *symbol;
    bool exported;
    bool initialized; /* a global with a value other than zeros */
};

/* The struct for a node, or NULL for a node of another kind. It is complete once source_settle()
 * has run, which reads all that the nodes found so far lead to. */
struct source_type *source_type(struct scan *scan, di_node node);
struct source_function *source_function(struct scan *scan, di_node node);
struct source_variable *source_variable(struct scan *scan, di_node node);
/* Finds whatever `node` is, or for a tuple its elements. */
void source_visit(struct scan *scan, di_node node);
void source_settle(struct scan *scan);

/* What the debug info says about an IR function, or NULL. */
struct source_function *source_function_of(struct scan *scan, LLVMValueRef function);

/* The function whose body holds this scope. */
struct source_function *source_function_around(struct scan *scan, LLVMMetadataRef scope);

/* `type` without typedefs and qualifiers. */
struct source_type *source_bare(struct source_type *type);
/* ... and without array dimensions. */
struct source_type *source_element(struct source_type *type);
/* The record or enum that `type` is, holds or points to, and the enum member_flag that say how. */
struct source_type *source_target(struct source_type *type, unsigned *flags);

bool source_is_record(const struct source_type *type);
#endif
