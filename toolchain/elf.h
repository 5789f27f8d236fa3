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

/* Appends the names, copied into `strings`, that the file offers to other files, and those that it
 * cannot do without. Of a linked file these are the dynamic symbols. */
void elf_symbols(struct span file, GStringChunk *strings, GPtrArray *defined, GPtrArray *needed);
#endif
