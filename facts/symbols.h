/* facts/symbols.h: one module's symbol table. */
#ifndef TL_FACTS_SYMBOLS_H
#define TL_FACTS_SYMBOLS_H
#include "facts/id.h"
#include "facts/pack.h"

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

enum symbol_flag {
    SYMBOL_DEFINED = 1 << 0,
    SYMBOL_IN_COMDAT = 1 << 1,
};

/* Private symbols and LLVM's own ("llvm.*") have no record. */
struct symbol_record {
    hash_id file;
    guint32 line;
    text_ref name;
    text_ref source_name; /* a variable's qualified name in the debug info, where it differs */
    guint8 kind, linkage;
    guint16 flags;
};

enum { SYMBOL_RECORDS };
extern const struct pack_shape symbols_shape;

const char *symbol_kind_name(enum symbol_kind kind);
const char *symbol_linkage_name(enum symbol_linkage linkage);
#endif
