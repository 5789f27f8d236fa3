#include "toolchain/elf.h"

#include <elf.h>
#include <stddef.h>
#include <string.h>

#include "common/each.h"

typedef struct elf_file {
    struct span span;
    bool wide, big_endian;
    enum elf_kind kind;
    GBytes *headers; /* of the sections; may be NULL */
    guint64 count, names;
} elf_file;

struct elf_section {
    guint64 name, type, link, size;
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
        NUMBER(elf, at, Shdr, sh_link), NUMBER(elf, at, Shdr, sh_size),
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

void elf_visit_sections(struct span file, elf_section_visitor visit, void *data)
{
    g_auto(elf_file) elf = elf_open(file);
    g_autoptr(GBytes) names = span_read(read_section(&elf, elf.names).content);
    for (guint64 i = 1; i < elf.count; i++) {
        struct elf_section section = read_section(&elf, i);
        visit(string_at(names, section.name), section.size,
              section.type == SHT_NOBITS ? span_part(file, 0, 0) : section.content, data);
    }
}

guint32 elf_target(struct span file)
{
    guint8 header[sizeof(Elf64_Ehdr)] = {0};
    struct elf_file elf = identify(header, span_read_at(file, 0, header, sizeof header));
    if (!elf.kind)
        return 0;
    return NUMBER(&elf, header, Ehdr, e_machine) << 16 | header[EI_DATA] << 8 | header[EI_CLASS];
}

static struct elf_section section_of_type(const struct elf_file *elf, guint64 type)
{
    for (guint64 i = 1; i < elf->count; i++)
        if (read_section(elf, i).type == type)
            return read_section(elf, i);
    return (struct elf_section){0};
}

GArray *elf_symbols(struct span file, int table_type, GStringChunk *strings)
{
    GArray *symbols = ARRAY_OF(struct elf_symbol);
    g_auto(elf_file) elf = elf_open(file);
    struct elf_section section = section_of_type(&elf, table_type);
    g_autoptr(GBytes) table = span_read(section.content),
                      names = span_read(read_section(&elf, section.link).content);
    for (guint64 i = 1; table && i < section.content.size / SIZE_OF(&elf, Sym); i++) {
        const char *at = (const char *)g_bytes_get_data(table, NULL) + i * SIZE_OF(&elf, Sym);
        const char *name = string_at(names, NUMBER(&elf, at, Sym, st_name));
        if (!*name)
            continue;
        int info = NUMBER(&elf, at, Sym, st_info);
        struct elf_symbol symbol = {g_string_chunk_insert(strings, name),
                                    NUMBER(&elf, at, Sym, st_size), ELF64_ST_BIND(info),
                                    ELF64_ST_TYPE(info), NUMBER(&elf, at, Sym, st_shndx)};
        g_array_append_val(symbols, symbol);
    }
    return symbols;
}

GPtrArray *elf_dynamic_names(struct span file, int tag, GStringChunk *strings)
{
    GPtrArray *found = g_ptr_array_new();
    g_auto(elf_file) elf = elf_open(file);
    struct elf_section section = section_of_type(&elf, SHT_DYNAMIC);
    g_autoptr(GBytes) table = span_read(section.content),
                      names = span_read(read_section(&elf, section.link).content);
    for (guint64 i = 0; table && i < section.content.size / SIZE_OF(&elf, Dyn); i++) {
        const char *at = (const char *)g_bytes_get_data(table, NULL) + i * SIZE_OF(&elf, Dyn);
        if (NUMBER(&elf, at, Dyn, d_tag) == (guint64)tag)
            g_ptr_array_add(found, g_string_chunk_insert(
                                       strings, string_at(names, NUMBER(&elf, at, Dyn, d_un))));
    }
    return found;
}
