/* model/calls.h: what one module's definitions call and refer to, and where they keep pointers to
 * functions. Nothing here depends on another module: daemon/calls/ joins them. */
#ifndef TL_MODEL_CALLS_H
#define TL_MODEL_CALLS_H

#include "model/id.h"
#include "model/pack.h"

enum entity_flag {
    ENTITY_FUNCTION = 1 << 0,
    ENTITY_DEFINED = 1 << 1,
    ENTITY_LOCAL = 1 << 2,     /* no other module can name it */
    ENTITY_INLINED = 1 << 3,   /* the module has only inlined copies of it, and no symbol */
    ENTITY_STARTUP = 1 << 4,   /* a constructor or destructor of the program */
    ENTITY_KEPT = 1 << 5,      /* marked as used, or in a section of its own choice */
    ENTITY_GENERATED = 1 << 6, /* the compiler made it, and no source text stands for it */
    ENTITY_FOLDED = 1 << 7,    /* a constant whose uses the compiler may replace by its value */
    ENTITY_ALLOCATES = 1 << 8, /* it is declared to return new memory */
    ENTITY_VTABLE = 1 << 9,
};

/* A signature is a hash of a function's IR type. These bits are those of the result, and 0 for
 * void; the others are those of the parameters. */
#define SIGNATURE_RESULT 0xffU

/* Whether a call may reach a function. One that wants no result may drop any. */
bool signatures_agree(guint32 call, guint32 function);

/* What a function's first eight parameters point to in the source, one byte each. A byte is 0 where
 * that says nothing, as for a pointer to void. */
typedef guint64 pointees;
/* What the two have in common, and whether they can describe one function. */
pointees pointees_shared(pointees a, pointees b);
bool pointees_agree(pointees a, pointees b);

/* A function, variable, alias or ifunc. A private variable has none: what it refers to counts for
 * whoever refers to it. Entities are referred to by their position. */
struct entity_record {
    hash_id file;
    pointees parameters;
    text_ref symbol;
    text_ref name; /* in the debug info, where it has one */
    guint32 line;
    guint32 signature;
    guint32 aliasee; /* one more than an entity; 0 unless this is an alias of it */
    guint32 flags;
};

/* Where something stands in the source. `file` is a position in CALLS_FILES. */
struct source_point {
    guint32 line;
    guint16 file, column;
};

enum referral {
    REFERENCE_CALL,
    REFERENCE_INLINED_CALL,
    REFERENCE_ADDRESS,       /* of a function */
    REFERENCE_RETURNED_CALL, /* whose result the owner returns as a pointer to void */
    REFERENCE_OTHER, /* to a variable, a personality, an aliasee or a resolver; without a place */
};

/* Together these name every symbol that a definition needs, but for those in assembly. */
struct reference_record {
    guint32 owner;  /* the definition that holds it */
    guint32 author; /* the function in whose text it stands, which differs in inlined code */
    guint32 target;
    guint32 kind;
    struct source_point point;
};

/* A cell is somewhere that a pointer is kept. All objects of a struct share its members' cells. */
enum cell_role {
    CELL_UNKNOWN,       /* memory that no type is known for, and so may be any other cell */
    CELL_POOL,          /* integers and pointers to data, which are not followed one by one */
    CELL_ERASED,        /* a pointer to void that is known only by its address, and so may be any */
    CELL_FUNCTION,      /* the address of `entity`, as a constant */
    CELL_MEMBER,        /* see member_cell_key() */
    CELL_GLOBAL,        /* the variable `entity`, which may be an array */
    CELL_LOCAL,         /* an array or variable that only this module knows */
    CELL_BEHIND,        /* word `index` of what the variable `entity` points to */
    CELL_PARAMETER,     /* number `index` of the function `entity` */
    CELL_RESULT,        /* word `index` of what that function returns */
    CELL_SITE_ARGUMENT, /* the same two of a call through a pointer; `entity` is its `number` */
    CELL_SITE_RESULT,
};

/* What a cell is declared to hold. Where modules differ, the later of these counts. */
enum cell_content { HOLDS_UNDECLARED, HOLDS_DATA, HOLDS_ANYTHING, HOLDS_FUNCTIONS };

struct cell_record {
    hash_id key;    /* of a member */
    hash_id shape;  /* of a member that holds functions: a hash of its offset and its type */
    text_ref label; /* as in "dictType.hashFunction" */
    guint32 entity;
    guint32 index;
    guint16 kind, holding;
};

/* A member is known by the nearest named record around it, as id_of_ir_name() hashes that, and its
 * offset there, taking arrays at their first element. A module without the record's debug info
 * knows as much, and the arms of a union agree. */
hash_id member_cell_key(hash_id record, gint64 bit_offset);

/* Whatever `from` holds, `to` may hold. Both are positions of cells. */
struct flow_record {
    guint32 from, to;
    struct source_point point; /* where `to` is a member */
};

#define ANY_OFFSET G_MININT32

/* A call through a pointer has one of these for each cell that the pointer may come from. */
struct site_record {
    hash_id class; /* of a virtual call's object, as id_of_ir_name() hashes it; 0 when unknown */
    pointees parameters; /* as the pointer is declared */
    gint32 offset;       /* in bytes, of the vtable pointer in that class; or ANY_OFFSET */
    guint32 slot : 30; /* one more than the position in the vtable; 0 unless the call is virtual */
    guint32 is_returned : 1; /* see REFERENCE_RETURNED_CALL */
    guint32 is_declared : 1; /* as a pointer to a function, and so not to a method */
    guint32 owner, author;
    guint32 number; /* the same in all records of one call */
    guint32 cell;   /* of a virtual call without a class: the member that points to the object */
    guint32 signature;
    text_ref via; /* what the code calls the cell, or the class */
    struct source_point point;
};

enum class_fact {
    CLASS_DEFINED, /* the module knows all its bases, and its name is `text` */
    CLASS_BASE,    /* it has the base `other` at `offset`, which is ANY_OFFSET for a virtual one */
    CLASS_METHOD,  /* it declares the method `text` in `slot` */
    CLASS_POINTER, /* the member with the key `other` points to it, and its name is `text` */
    CLASS_ENTRY,   /* the vtable of its part at `offset` has the function `other` in `slot` */
};

/* One fact about a class that has a vtable. */
struct hierarchy_record {
    hash_id class, other;
    gint32 offset;
    guint32 slot; /* counted as in a site */
    text_ref text;
    guint32 fact;
};

/* CALLS_FILES holds file ids, the first of them 0, and is empty only where the module's code was
 * not read. CALLS_ASSEMBLY holds id_of_text() of each word of the module's assembly. */
enum {
    CALLS_FILES,
    CALLS_ENTITIES,
    CALLS_REFERENCES,
    CALLS_CELLS,
    CALLS_FLOWS,
    CALLS_SITES,
    CALLS_CLASSES,
    CALLS_ASSEMBLY,
};

extern const struct pack_shape calls_shape;

#endif
