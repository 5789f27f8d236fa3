/* store/machine.h: the facts from the machine code of a build's files (model/machine.h). They stay
 * when the files go, for as long as the module or program that they belong to. */
#ifndef TL_STORE_MACHINE_H
#define TL_STORE_MACHINE_H
#include "model/machine.h"
#include "store/db.h"

/* The numbers are part of the index format. */
enum machine_origin {
    ORIGIN_COMPILER,  /* the real object of a module that has bitcode */
    ORIGIN_ASSEMBLER, /* an object without a module */
    ORIGIN_LINKER,    /* the output of a recorded link */
    ORIGIN_NATIVE,    /* a file whose modules were read from its debug info */
};

struct machine_row {
    gint64 id; /* is never used again */
    gint64 module, program;
    const char *path;
    const char *source; /* of an assembled object */
    enum machine_origin origin;
};

/* Replaces those of the same path. They hold for the module's present content. */
void machine_save(struct db *writer, const struct machine_row *row, GBytes *facts);
void machine_forget(struct db *writer, const char *path);
/* Of the assembled objects at or below `path`, or made from a source there. Returns how many. */
gint64 machine_forget_assembled(struct db *writer, const char *path);

/* New: the struct machine_row of a view, by path. The object of a module that has changed since is
 * left out. Strings are copied into `strings`. */
GArray *machine_rows(struct db *db, gint64 program, GStringChunk *strings);
/* New bytes, which `pack` then views. NULL, with an error in `db`, when they are damaged. */
GBytes *machine_facts(struct db *db, gint64 id, struct pack *pack);

/* Whether the modules of a linked file are still those that it was made from. */
bool machine_link_is_current(struct db *db, const struct machine_row *row);

/* New: a struct machine_row, without an id, for each native file whose facts are missing or older
 * than its modules. */
GArray *machine_unread_natives(struct db *db, GStringChunk *strings);
#endif
