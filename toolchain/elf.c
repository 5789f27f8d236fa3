#include "toolchain/elf.h"

#include <elf.h>
#include <stddef.h>
#include <string.h>

typedef struct elf_file {
    struct span span;
    bool wide, big_endian;
    enum elf_kind kind;
    GBytes *headers; /* of the sections; may be NULL */
    guint64 count, names;
} elf_file;

struct elf_section {
    guint64 name, type, link;
    struct span content;
};

#define SIZE_OF(elf, record) ((elf)->wide ? sizeof(Elf64_##record) : sizeof(Elf32_##record))
#define NUMBER_IN(elf, at, type, field) \
    read_number(elf, (const guint8 *)(at) + offsetof(type, field), sizeof((type *)NULL)->field)
#define NUMBER(elf, at, record, field)                       \
    ((elf)->wide ? NUMBER_IN(elf, at, Elf64_##record, field) \
                 : NUMBER_IN(elf, at, Elf32_##record, field))

static guint64 read_number(const struct elf_file *elf, const guint8 *bytes, size_t width)
{
    guint64 number = 0;
    for (size_t i = 0; i < width; i++)
        number = number << 8 | bytes[elf->big_endian ? i : width - 1 - i];
    return number;
}

static struct elf_file identify(const guint8 *start, size_t size)
{
    if (size < offsetof(Elf64_Ehdr, e_machine) || memcmp(start, ELFMAG, SELFMAG) != 0)
        return (struct elf_file){0};
    struct elf_file elf = {.wide = start[EI_CLASS] == ELFCLASS64,
                           .big_endian = start[EI_DATA] == ELFDATA2MSB};
    elf.kind = NUMBER_IN(&elf, start, Elf64_Ehdr, e_type) == ET_REL ? ELF_OBJECT : ELF_LINKED;
    return elf;
}

enum elf_kind elf_kind_of(const void *start, size_t size)
{
    return identify(start, size).kind;
}

static struct elf_file elf_open(struct span file)
{
    guint8 header[sizeof(Elf64_Ehdr)] = {0}, first[sizeof(Elf64_Shdr)] = {0};
    struct elf_file elf = identify(header, span_read_at(file, 0, header, sizeof header));
    guint64 table = NUMBER(&elf, header, Ehdr, e_shoff);
    if (!elf.kind || !table || table > file.size)
        return elf;
    /* Values too large for the file header are in the first section header. */
    span_read_at(file, table, first, sizeof first);
    guint64 count = NUMBER(&elf, header, Ehdr, e_shnum);
    if (!count)
        count = NUMBER(&elf, first, Shdr, sh_size);
    count = MIN(count, (file.size - table) / SIZE_OF(&elf, Shdr));
    elf.names = NUMBER(&elf, header, Ehdr, e_shstrndx);
    if (elf.names == SHN_XINDEX)
        elf.names = NUMBER(&elf, first, Shdr, sh_link);
    elf.span = file;
    elf.headers = span_read(span_part(file, table, count * SIZE_OF(&elf, Shdr)));
    elf.count = elf.headers ? count : 0;
    return elf;
}

static void elf_close(struct elf_file *elf)
{
    g_bytes_unref(elf->headers);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(elf_file, elf_close)

static struct elf_section read_section(const struct elf_file *elf, guint64 index)
{
    if (index >= elf->count)
        return (struct elf_section){0};
    const char *at =
        (const char *)g_bytes_get_data(elf->headers, NULL) + index * SIZE_OF(elf, Shdr);
    return (struct elf_section){
        NUMBER(elf, at, Shdr, sh_name), NUMBER(elf, at, Shdr, sh_type),
        NUMBER(elf, at, Shdr, sh_link),
        span_part(elf->span, NUMBER(elf, at, Shdr, sh_offset), NUMBER(elf, at, Shdr, sh_size))};
}

static const char *string_at(GBytes *table, guint64 offset)
{
    bool inside = table && offset < g_bytes_get_size(table);
    return inside ? (const char *)g_bytes_get_data(table, NULL) + offset : "";
}

struct span elf_section(struct span file, const char *name)
{
    g_auto(elf_file) elf = elf_open(file);
    g_autoptr(GBytes) names = span_read(read_section(&elf, elf.names).content);
    for (guint64 i = 1; i < elf.count; i++) {
        struct elf_section section = read_section(&elf, i);
        if (strcmp(string_at(names, section.name), name) == 0)
            return section.content;
    }
    return span_part(file, 0, 0);
}

static struct elf_section symbol_section(const struct elf_file *elf)
{
    guint64 wanted = elf->kind == ELF_OBJECT ? SHT_SYMTAB : SHT_DYNSYM;
    for (guint64 i = 1; i < elf->count; i++)
        if (read_section(elf, i).type == wanted)
            return read_section(elf, i);
    return (struct elf_section){0};
}

void elf_symbols(struct span file, GStringChunk *strings, GPtrArray *defined, GPtrArray *needed)
{
    g_auto(elf_file) elf = elf_open(file);
    struct elf_section section = symbol_section(&elf);
    g_autoptr(GBytes) table = span_read(section.content),
                      names = span_read(read_section(&elf, section.link).content);
    for (guint64 i = 1; table && i < section.content.size / SIZE_OF(&elf, Sym); i++) {
        const char *at = (const char *)g_bytes_get_data(table, NULL) + i * SIZE_OF(&elf, Sym);
        int binding = ELF64_ST_BIND(NUMBER(&elf, at, Sym, st_info));
        const char *name = string_at(names, NUMBER(&elf, at, Sym, st_name));
        if (binding == STB_LOCAL || !*name)
            continue;
        if (NUMBER(&elf, at, Sym, st_shndx) != SHN_UNDEF)
            g_ptr_array_add(defined, g_string_chunk_insert(strings, name));
        else if (binding != STB_WEAK)
            g_ptr_array_add(needed, g_string_chunk_insert(strings, name));
    }
}
