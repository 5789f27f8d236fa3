#include "daemon/ir/elf.h"

#include <elf.h>
#include <stddef.h>
#include <string.h>

struct elf {
    const guint8 *bytes;
    size_t size;
    bool wide, big_endian;
    guint64 table, count, names; /* of the section headers */
};

struct section {
    guint64 name, type, link, offset, size;
};

#define SIZE_OF(elf, record) ((elf)->wide ? sizeof(Elf64_##record) : sizeof(Elf32_##record))
#define FIELD_OF(elf, at, type, field) \
    read_number(elf, (at) + offsetof(type, field), sizeof((type *)NULL)->field)
#define FIELD(elf, at, record, field)                       \
    ((elf)->wide ? FIELD_OF(elf, at, Elf64_##record, field) \
                 : FIELD_OF(elf, at, Elf32_##record, field))

static bool holds(const struct elf *elf, guint64 offset, guint64 size)
{
    return offset <= elf->size && size <= elf->size - offset;
}

/* 0 outside the file. */
static guint64 read_number(const struct elf *elf, guint64 offset, size_t width)
{
    guint64 number = 0;
    for (size_t i = 0; i < width && holds(elf, offset, width); i++)
        number = number << 8 | elf->bytes[offset + (elf->big_endian ? i : width - 1 - i)];
    return number;
}

static struct elf elf_open(const guint8 *bytes, size_t size)
{
    if (size < ELF_SAMPLE || memcmp(bytes, ELFMAG, SELFMAG) != 0)
        return (struct elf){0};
    struct elf elf = {bytes, size, .wide = bytes[EI_CLASS] == ELFCLASS64,
                      .big_endian = bytes[EI_DATA] == ELFDATA2MSB};
    elf.table = FIELD(&elf, 0, Ehdr, e_shoff);
    if (!elf.table || elf.table > size)
        return elf;
    /* Values too large for the file header are in the first section header. */
    elf.count = FIELD(&elf, 0, Ehdr, e_shnum);
    if (!elf.count)
        elf.count = FIELD(&elf, elf.table, Shdr, sh_size);
    elf.count = MIN(elf.count, (size - elf.table) / SIZE_OF(&elf, Shdr));
    elf.names = FIELD(&elf, 0, Ehdr, e_shstrndx);
    if (elf.names == SHN_XINDEX)
        elf.names = FIELD(&elf, elf.table, Shdr, sh_link);
    return elf;
}

/* Empty when it lies outside the file. */
static struct section read_section(const struct elf *elf, guint64 index)
{
    if (index >= elf->count)
        return (struct section){0};
    guint64 at = elf->table + index * SIZE_OF(elf, Shdr);
    struct section section = {FIELD(elf, at, Shdr, sh_name), FIELD(elf, at, Shdr, sh_type),
                              FIELD(elf, at, Shdr, sh_link), FIELD(elf, at, Shdr, sh_offset),
                              FIELD(elf, at, Shdr, sh_size)};
    return holds(elf, section.offset, section.size) ? section : (struct section){0};
}

static const char *read_string(const struct elf *elf, const struct section *table, guint64 offset)
{
    const char *strings = (const char *)elf->bytes + table->offset;
    return offset < table->size && !strings[table->size - 1] ? strings + offset : "";
}

enum elf_kind elf_kind_of(const void *bytes, size_t size)
{
    struct elf elf = elf_open(bytes, size);
    if (!elf.bytes)
        return ELF_NONE;
    return FIELD_OF(&elf, 0, Elf64_Ehdr, e_type) == ET_REL ? ELF_OBJECT : ELF_LINKED;
}

const guint8 *elf_section(const void *bytes, size_t size, const char *name, size_t *section_size)
{
    struct elf elf = elf_open(bytes, size);
    struct section names = read_section(&elf, elf.names);
    for (guint64 i = 1; i < elf.count; i++) {
        struct section section = read_section(&elf, i);
        if (strcmp(read_string(&elf, &names, section.name), name) == 0) {
            *section_size = section.size;
            return elf.bytes + section.offset;
        }
    }
    return NULL;
}

static void read_symbols(const struct elf *elf, const struct section *table, GPtrArray *defined,
                         GPtrArray *needed)
{
    struct section names = read_section(elf, table->link);
    for (guint64 i = 1; i < table->size / SIZE_OF(elf, Sym); i++) {
        guint64 at = table->offset + i * SIZE_OF(elf, Sym);
        int binding = ELF64_ST_BIND(FIELD(elf, at, Sym, st_info));
        const char *name = read_string(elf, &names, FIELD(elf, at, Sym, st_name));
        if (binding == STB_LOCAL || !*name)
            continue;
        if (FIELD(elf, at, Sym, st_shndx) != SHN_UNDEF)
            g_ptr_array_add(defined, (char *)name);
        else if (binding != STB_WEAK)
            g_ptr_array_add(needed, (char *)name);
    }
}

void elf_symbols(const void *bytes, size_t size, GPtrArray *defined, GPtrArray *needed)
{
    struct elf elf = elf_open(bytes, size);
    guint64 wanted = elf_kind_of(bytes, size) == ELF_OBJECT ? SHT_SYMTAB : SHT_DYNSYM;
    for (guint64 i = 1; i < elf.count; i++) {
        struct section section = read_section(&elf, i);
        if (section.type == wanted) {
            read_symbols(&elf, &section, defined, needed);
            return;
        }
    }
}
