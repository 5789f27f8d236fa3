/* model/symbols.h: one module's symbol table. */
#ifndef TL_MODEL_SYMBOLS_H
#define TL_MODEL_SYMBOLS_H
#include "model/types.h"

enum symbol_kind { SYMBOL_FUNCTION, SYMBOL_VARIABLE, SYMBOL_ALIAS, SYMBOL_IFUNC };

enum symbol_linkage {
    LINKAGE_EXTERNAL,
    LINKAGE_AVAILABLE_EXTERNALLY,
    LINKAGE_LINKONCE,
    LINKAGE_LINKONCE_ODR,
    LINKAGE_WEAK,
    LINKAGE_WEAK_ODR,
    LINKAGE_COMMON,
    LINKAGE_APPENDING,
    LINKAGE_EXTERN_WEAK,
    LINKAGE_INTERNAL,
};

enum symbol_visibility { VISIBILITY_DEFAULT, VISIBILITY_HIDDEN, VISIBILITY_PROTECTED };

/* How a link chooses among the copies of a comdat, whose members come and go together. */
enum comdat_choice { COMDAT_FIRST, COMDAT_LARGEST, COMDAT_ALL };

enum symbol_flag {
    SYMBOL_DEFINED = 1 << 0,
    SYMBOL_REFERENCED = 1 << 1, /* by something in its own module */
};

/* Private symbols and LLVM's own ("llvm.*") have no record. */
struct symbol_record {
    hash_id file;
    gint64 size; /* of a variable, in bytes; otherwise UNKNOWN */
    guint32 line;
    text_ref name;
    text_ref source_name; /* a variable's qualified name in the debug info, where it differs */
    text_ref comdat;
    guint8 kind, linkage, visibility, comdat_choice;
    guint32 flags;
    guint32 node; /* its type in this pack's nodes; 0 without debug info */
    guint32 unused;
};

enum { SYMBOL_RECORDS = PACK_AFTER_NODES };
extern const struct pack_shape symbols_shape;

const char *symbol_kind_name(enum symbol_kind kind);
const char *symbol_linkage_name(enum symbol_linkage linkage);
#endif
