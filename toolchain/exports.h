/* toolchain/exports.h: what a linked ELF file offers to others, as its dynamic symbol table says.
 */
#ifndef TL_TOOLCHAIN_EXPORTS_H
#define TL_TOOLCHAIN_EXPORTS_H
#include <glib.h>
#include <stdbool.h>

struct dynamic_export {
    const char *name;
    const char *version; /* NULL without one */
    bool is_default;     /* a new link takes this version */
    bool is_function, is_weak, is_thread_local;
    gint64 size;
    GPtrArray *aliases; /* the file's other names for the same address; may be NULL */
};

/* New: the struct dynamic_export of a shared library, or of an executable that has a dynamic symbol
 * table. NULL for any other file. Strings are copied into `strings`. */
GArray *dynamic_exports(const char *path, GStringChunk *strings);

/* New: the symbols that an ELF file, or any member of an archive, needs from others. NULL when it
 * cannot be read. Strings are copied into `strings`. */
GPtrArray *undefined_symbols(const char *path, GStringChunk *strings);
#endif
