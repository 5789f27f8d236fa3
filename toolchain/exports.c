#include "toolchain/exports.h"

#include <gelf.h>

#include "common/each.h"
#include "common/io.h"
#include "toolchain/object.h"

enum { VERSION_NUMBER = 0x7fff, VERSION_HIDDEN = 0x8000 };

struct elf_table {
    Elf_Data *data;
    GElf_Shdr header;
};

struct export_reader {
    Elf *elf;
    GStringChunk *strings;
    GHashTable *versions; /* names by number */
    GHashTable *names;    /* GPtrArray by address */
};

static struct elf_table table_of(Elf *elf, GElf_Word type)
{
    struct elf_table table = {0};
    for (Elf_Scn *section = NULL; !table.data && (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &table.header) && table.header.sh_type == type)
            table.data = elf_getdata(section, NULL);
    return table;
}

static char *text_in(const struct export_reader *reader, const struct elf_table *table,
                     size_t offset)
{
    const char *text = elf_strptr(reader->elf, table->header.sh_link, offset);
    g_autofree char *valid = text && *text ? g_utf8_make_valid(text, -1) : NULL;
    return valid ? g_string_chunk_insert_const(reader->strings, valid) : NULL;
}

static void read_versions(const struct export_reader *reader)
{
    struct elf_table table = table_of(reader->elf, SHT_GNU_verdef);
    GElf_Verdef version = {0};
    GElf_Verdaux name;
    for (gint64 at = 0; at < G_MAXINT32 && gelf_getverdef(table.data, at, &version);
         at += version.vd_next) {
        if (!(version.vd_flags & VER_FLG_BASE) && at + version.vd_aux < G_MAXINT32 &&
            gelf_getverdaux(table.data, at + version.vd_aux, &name))
            g_hash_table_insert(reader->versions, GUINT_TO_POINTER(version.vd_ndx),
                                text_in(reader, &table, name.vda_name));
        if (!version.vd_next)
            break;
    }
}

static bool is_code_or_data(const GElf_Sym *symbol)
{
    int type = GELF_ST_TYPE(symbol->st_info);
    return symbol->st_shndx != SHN_UNDEF && symbol->st_shndx != SHN_ABS && type != STT_SECTION &&
           type != STT_FILE;
}

static void read_names(const struct export_reader *reader, struct elf_table table)
{
    GElf_Sym symbol;
    for (int i = 1; gelf_getsym(table.data, i, &symbol); i++) {
        char *name = is_code_or_data(&symbol) && symbol.st_size
                         ? text_in(reader, &table, symbol.st_name)
                         : NULL;
        if (!name)
            continue;
        GPtrArray *names = g_hash_table_lookup(reader->names, GSIZE_TO_POINTER(symbol.st_value));
        if (!names)
            g_hash_table_insert(reader->names, GSIZE_TO_POINTER(symbol.st_value),
                                names = g_ptr_array_new());
        g_ptr_array_add(names, name);
    }
}

/* Linkers differ in which of their own marks they export. */
static bool is_linkers_own(const char *name)
{
    static const char *const marks[] = {
        "_init",         "_fini",       "_end",       "_edata",  "_etext", "__bss_start",
        "__bss_start__", "__bss_end__", "_bss_end__", "__end__", NULL};
    return g_strv_contains(marks, name);
}

static bool lies_in_code(Elf *elf, const GElf_Sym *symbol)
{
    GElf_Shdr header;
    return gelf_getshdr(elf_getscn(elf, symbol->st_shndx), &header) &&
           header.sh_flags & SHF_EXECINSTR;
}

static void export_clear(gpointer export)
{
    g_clear_pointer(&((struct dynamic_export *)export)->aliases, g_ptr_array_unref);
}

static GArray *read_exports(const struct export_reader *reader, struct elf_table table)
{
    GArray *exports = ARRAY_OF(struct dynamic_export);
    g_array_set_clear_func(exports, export_clear);
    Elf_Data *numbers = table_of(reader->elf, SHT_GNU_versym).data;
    GElf_Sym symbol;
    for (int i = 1; gelf_getsym(table.data, i, &symbol); i++) {
        const char *name = text_in(reader, &table, symbol.st_name);
        int binding = GELF_ST_BIND(symbol.st_info), type = GELF_ST_TYPE(symbol.st_info),
            visibility = GELF_ST_VISIBILITY(symbol.st_other);
        if (!name || !is_code_or_data(&symbol) || binding == STB_LOCAL || is_linkers_own(name) ||
            (visibility != STV_DEFAULT && visibility != STV_PROTECTED))
            continue;
        GElf_Versym number = 0;
        gelf_getversym(numbers, i, &number);
        /* An indirect function's address is its resolver's. */
        GPtrArray *aliases =
            type == STT_GNU_IFUNC
                ? NULL
                : g_hash_table_lookup(reader->names, GSIZE_TO_POINTER(symbol.st_value));
        struct dynamic_export export = {
            .name = name,
            .version =
                g_hash_table_lookup(reader->versions, GUINT_TO_POINTER(number & VERSION_NUMBER)),
            .is_default = !(number & VERSION_HIDDEN),
            .is_function = type == STT_FUNC || type == STT_GNU_IFUNC ||
                           (type == STT_NOTYPE && lies_in_code(reader->elf, &symbol)),
            .is_weak = binding != STB_GLOBAL,
            .is_thread_local = type == STT_TLS,
            .size = MIN(symbol.st_size, G_MAXINT64),
            .aliases = aliases ? g_ptr_array_ref(aliases) : NULL,
        };
        g_array_append_val(exports, export);
    }
    return exports;
}

static gpointer start_libelf(G_GNUC_UNUSED gpointer unused)
{
    elf_version(EV_CURRENT);
    return NULL;
}

GArray *dynamic_exports(const char *path, GStringChunk *strings)
{
    static GOnce started = G_ONCE_INIT;
    g_once(&started, start_libelf, NULL);
    g_autoptr(build_object) file = object_at(path);
    if (file->elf_kind != ELF_LINKED)
        return NULL;
    IO_AUTOCLOSE int fd;
    object_open(file, &fd);
    g_autoptr(GHashTable) versions = g_hash_table_new(NULL, NULL),
                          names = g_hash_table_new_full(NULL, NULL, NULL,
                                                        (GDestroyNotify)g_ptr_array_unref);
    struct export_reader reader = {elf_begin(fd, ELF_C_READ, NULL), strings, versions, names};
    struct elf_table dynamic = table_of(reader.elf, SHT_DYNSYM);
    GArray *exports = NULL;
    if (dynamic.data) {
        read_versions(&reader);
        read_names(&reader, table_of(reader.elf, SHT_SYMTAB));
        exports = read_exports(&reader, dynamic);
    }
    elf_end(reader.elf);
    return exports;
}

static bool add_undefined(const struct build_object *object, GStringChunk *strings,
                          GPtrArray *names)
{
    IO_AUTOCLOSE int fd;
    struct span content = object_open(object, &fd);
    g_autoptr(GArray) symbols =
        elf_symbols(content, object->elf_kind == ELF_LINKED ? SHT_DYNSYM : SHT_SYMTAB, strings);
    EACH(const struct elf_symbol, symbol, symbols)
        if (symbol->section == SHN_UNDEF)
            g_ptr_array_add(names, (char *)symbol->name);
    return object->elf_kind != ELF_NONE;
}

GPtrArray *undefined_symbols(const char *path, GStringChunk *strings)
{
    g_autoptr(build_object) file = object_at(path);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(GPtrArray) members =
        file->format == FORMAT_ARCHIVE ? object_members(file, NULL) : NULL;
    if (!members)
        return add_undefined(file, strings, names) ? g_steal_pointer(&names) : NULL;
    EACH_POINTER(const struct build_object, member, members)
        add_undefined(member, strings, names);
    return g_steal_pointer(&names);
}
