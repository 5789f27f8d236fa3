/* daemon/link/symbols.h: the symbol table of a list of modules, and what a link makes of it. */
#ifndef TL_DAEMON_LINK_SYMBOLS_H
#define TL_DAEMON_LINK_SYMBOLS_H
#include "facts/symbols.h"
#include "store/module.h"

/* One module's definition or declaration. */
struct mention {
    const struct symbol_record *record;
    guint module;         /* a position in the list */
    struct mention *next; /* in link order */
};

/* A name that modules share, or one module's internal symbol. */
struct symbol {
    const char *name;
    struct mention *first, *last;
};

typedef struct symbol_table {
    GArray *symbols; /* struct symbol, in order of first mention */
    GPtrArray *blobs, *mentions;
} symbol_table;

/* `modules` holds struct module in link order. */
struct symbol_table *symbol_table_read(struct db *db, const GArray *modules);
void symbol_table_free(struct symbol_table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(symbol_table, symbol_table_free)

#define EACH_MENTION(item, symbol) \
    for (const struct mention *item = (symbol)->first; item; item = item->next)

/* Of two mentions the link takes the stronger, and of equal ones the first. */
enum strength {
    STRENGTH_DECLARED,
    STRENGTH_BORROWED, /* available_externally: a body to inline, but no definition */
    STRENGTH_LINKONCE, /* this and the one above are linked only when something refers to them */
    STRENGTH_WEAK,
    STRENGTH_COMMON,
    STRENGTH_STRONG,
};
enum strength mention_strength(const struct mention *mention);

/* The mention that the link takes. */
const struct mention *symbol_winner(const struct symbol *symbol);

/* Whether it has two strong definitions that no comdat chooses between. */
bool symbol_is_duplicate(const struct symbol *symbol);
#endif
