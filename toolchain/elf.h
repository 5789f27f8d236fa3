/* toolchain/elf.h: sections and symbols of an ELF file of any class and byte order. It reads only
 * the tables that it needs, and nothing outside the span that it is given. */
#ifndef TL_TOOLCHAIN_ELF_H
#define TL_TOOLCHAIN_ELF_H
#include "common/span.h"

enum elf_kind { ELF_NONE, ELF_OBJECT, ELF_LINKED };

/* From the first bytes of a file. */
enum elf_kind elf_kind_of(const void *start, size_t size);

/* The content of the first section of that name; empty when there is none. */
struct span elf_section(struct span file, const char *name);

/* The class, byte order and machine as one number, which linked files share; 0 unless it is ELF. */
guint32 elf_target(struct span file);

/* One entry of a symbol table, with the constants of <elf.h>. */
struct elf_symbol {
    const char *name;
    guint64 size;
    int binding, type, section;
};

/* New: the named struct elf_symbol of the table SHT_SYMTAB or SHT_DYNSYM. Names are copied into
 * `strings`. */
GArray *elf_symbols(struct span file, int table_type, GStringChunk *strings);

/* New: the texts of the dynamic entries with this tag, such as DT_NEEDED, in `strings`. */
GPtrArray *elf_dynamic_names(struct span file, int tag, GStringChunk *strings);

typedef void (*elf_section_visitor)(const char *name, guint64 size, struct span content,
                                    void *data);

/* `content` is empty for a section that takes no room in the file. */
void elf_visit_sections(struct span file, elf_section_visitor visit, void *data);
#endif
