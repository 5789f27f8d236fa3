/* daemon/ir/elf.h: sections and symbols of an ELF file of any class and byte order. Touches no
 * file, and reads nothing outside the bytes that it is given. */
#ifndef TL_DAEMON_IR_ELF_H
#define TL_DAEMON_IR_ELF_H
#include <glib.h>
#include <stdbool.h>

enum { ELF_SAMPLE = 18 };
enum elf_kind { ELF_NONE, ELF_OBJECT, ELF_LINKED };

/* Looks only at the first ELF_SAMPLE bytes. */
enum elf_kind elf_kind_of(const void *bytes, size_t size);

/* The content of the first section of that name, or NULL. */
const guint8 *elf_section(const void *bytes, size_t size, const char *name, size_t *section_size);

/* Appends the names, which point into `bytes`, that the file offers to other files, and those that
 * it cannot do without. Of a linked file these are the dynamic symbols. */
void elf_symbols(const void *bytes, size_t size, GPtrArray *defined, GPtrArray *needed);
#endif
