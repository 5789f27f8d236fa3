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
    SYMBOL_THREAD_LOCAL = 1 << 2,
    SYMBOL_IN_ASSEMBLY = 1 << 3,       /* the module's assembly defines it */
    SYMBOL_NAMED_BY_ASSEMBLY = 1 << 4, /* so its name must stay as it is */

    /* What the module does with a symbol that it declares, where the reader can see code. */
    SYMBOL_ONLY_ADDRESSED = 1 << 8, /* it is never called, loaded or stored by name */
    SYMBOL_RESULT_UNUSED = 1 << 9,
    SYMBOL_WRITTEN = 1 << 10,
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
    guint32
        lowered; /* the same as the machine code sees it, where that is known and may be needed */
};

enum { SYMBOL_RECORDS = PACK_AFTER_NODES };
extern const struct pack_shape symbols_shape;

const char *symbol_kind_name(enum symbol_kind kind);
const char *symbol_linkage_name(enum symbol_linkage linkage);

/* The symbols of a list of modules, and the one rule for which definition of
 * a symbol a link takes. Whoever needs to know asks here. */

/* Of two mentions the link takes the stronger, and of equal ones the first. */
enum strength {
    STRENGTH_DECLARED,
    STRENGTH_BORROWED, /* available_externally: a body to inline, but no definition */
    STRENGTH_LINKONCE, /* this and the one above are linked only when something refers to them */
    STRENGTH_WEAK,
    STRENGTH_COMMON, /* of two, the larger is the stronger */
    STRENGTH_STRONG,
};

/* One module's definition or declaration. */
struct mention {
    const struct symbol_record *record;
    guint module;         /* a position in the list */
    bool discarded;       /* with its comdat, of which the link takes another module's copy */
    bool idle;            /* linked only on demand, and nothing up to its module asks for it */
    struct mention *next; /* in link order */
};

/* A name that modules share, or one module's internal symbol. */
struct symbol {
    const char *name;
    struct mention *first, *last;
    const struct mention *winner; /* a declaration when no module defines it */
};

typedef struct symbol_table {
    GArray *symbols; /* struct symbol, in order of first mention */
    GArray *packs;   /* each module's struct pack, to which its records refer */
    GHashTable *by_name;
    GPtrArray *bytes, *mentions;
} symbol_table;

/* `modules` holds each module's GBytes of symbols_shape, in link order. */
struct symbol_table *symbol_table_new(const GPtrArray *modules);
void symbol_table_free(struct symbol_table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(symbol_table, symbol_table_free)

/* The symbol that modules share under this name, or NULL. */
const struct symbol *symbol_table_find(const struct symbol_table *table, const char *name);
const struct pack *mention_pack(const struct symbol_table *table, const struct mention *mention);

#define EACH_MENTION(item, symbol) \
    for (const struct mention *item = (symbol)->first; item; item = item->next)

/* Both say what the module offers, whether or not the link takes it. */
enum strength record_strength(const struct symbol_record *record);
enum strength mention_strength(const struct mention *mention);

/* Whether it is a strong definition that no comdat has discarded. Two of them fail the link.
 * Assembly has its own ways to allow copies, so its definitions never are. */
bool mention_is_final(const struct mention *mention);
bool symbol_is_duplicate(const struct symbol *symbol);
#endif
