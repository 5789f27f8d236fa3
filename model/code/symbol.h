/* model/code/symbol.h: the functions and variables that one module's code names. Its uses,
 * accesses, calls and constraints all refer to them by their position here. */
#ifndef TL_MODEL_CODE_SYMBOL_H
#define TL_MODEL_CODE_SYMBOL_H
#include "model/base/id.h"
#include "model/base/pack.h"

enum code_flag {
    CODE_FUNCTION = 1 << 0,
    CODE_DEFINED = 1 << 1,
    CODE_LOCAL = 1 << 2,     /* no other module can name it */
    CODE_UNEMITTED = 1 << 3, /* it has no symbol: it was inlined everywhere, or folded away */
    CODE_BORROWED = 1 << 4,  /* the body here is only for inlining */
    CODE_STARTUP = 1 << 5,   /* a constructor or destructor of the program */
    CODE_KEPT = 1 << 6,      /* marked as used, or in a section of its own choice */
    CODE_GENERATED = 1 << 7, /* the compiler made it, and no source text stands for it */
    CODE_FOLDED = 1 << 8,    /* a constant whose uses the compiler may replace by its value */
    CODE_ALLOCATES = 1 << 9, /* it is declared to return new memory */
    CODE_VTABLE = 1 << 10,
    CODE_IN_SECTION = 1 << 11, /* of its own choice, whose bounds code may walk */
    CODE_TEMPLATE_ARGUMENT = 1 << 12,
    /* Never in a stored pack: */
    CODE_REPLACEABLE = 1 << 14, /* in machine code it is weak or exported */
    CODE_MACHINE = 1 << 15,     /* only machine code defines it */
};

/* A function, variable, alias or ifunc. */
struct code_symbol {
    hash_id id; /* see function_id() */
    text_ref symbol;
    text_ref name; /* in the source; may be NULL for a declaration */
    guint32 line;
    guint16 file, flags;
    guint32 aliasee;   /* one more than a position; 0 unless this is an alias of it */
    guint32 signature; /* one more than a position in POINTER_SIGNATURES, or 0 */
};

/* One id for each function of the source, however many copies of it were compiled: a header's
 * static has one in each module, and a constructor has several forms. Variables have them too. */
hash_id function_id(hash_id file, unsigned line, const char *name);

/* Where something stands in the source. */
struct source_point {
    guint32 line;
    guint16 file, column;
};

/* CODE_FILES holds file ids, the first of them 0. Every `file` is a position there. */
enum { CODE_FILES, CODE_SYMBOLS };
extern const struct pack_shape code_shape;

hash_id code_file(const struct pack *code, guint32 file);
#endif
