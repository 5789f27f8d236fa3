#include "daemon/ingest/link_candidate.h"

#include <elf.h>
#include <string.h>

#include "common/each.h"
#include "common/io.h"
#include "common/pattern.h"
#include "daemon/ingest/object.h"
#include "model/symbols.h"
#include "store/module.h"
#include "toolchain/arguments.h"

static bool is_source_name(const char *name)
{
    return word_matches(name, PATTERNS("*.[cCi]", "*.cc", "*.c[px+][px+]", "*.ii"));
}

static enum link_role role_in_file(const struct elf_symbol *symbol)
{
    if (symbol->section == SHN_UNDEF)
        return ROLE_NEEDED;
    if (symbol->section == SHN_COMMON)
        return ROLE_COMMON;
    return symbol->binding == STB_GLOBAL ? ROLE_STRONG : ROLE_WEAK;
}

/* `strip` takes the names of the sources away, but not the compiler's. An assembler leaves none. */
static bool names_compiler(struct span content)
{
    g_autoptr(GBytes) comment = span_read(elf_section(content, ".comment"));
    gsize size = 0;
    const char *text = comment ? g_bytes_get_data(comment, &size) : NULL;
    return size && (memmem(text, size, "GCC", 3) || memmem(text, size, "clang", 5));
}

static void read_file_symbols(struct link_candidate *candidate, GStringChunk *strings)
{
    IO_AUTOCLOSE int fd;
    struct span content = object_open(candidate->object, &fd);
    bool is_object = candidate->object->elf_kind == ELF_OBJECT, names_file = false;
    g_autoptr(GArray) symbols = elf_symbols(content, is_object ? SHT_SYMTAB : SHT_DYNSYM, strings);
    candidate->unit.is_native = true;
    EACH(const struct elf_symbol, symbol, symbols) {
        names_file |= symbol->type == STT_FILE;
        candidate->sources += symbol->type == STT_FILE && is_source_name(symbol->name);
        candidate->unit.is_native &= strcmp(symbol->name, "__gnu_lto_slim") != 0;
        if (symbol->binding == STB_LOCAL ||
            (symbol->binding == STB_WEAK && symbol->section == SHN_UNDEF))
            continue;
        /* The default version, "f@@V2", serves a plain reference. */
        const char *version = strstr(symbol->name, "@@");
        struct link_symbol kept = {
            version ? g_string_chunk_insert_len(strings, symbol->name, version - symbol->name)
                    : symbol->name,
            role_in_file(symbol), symbol->type == STT_FUNC, symbol->size};
        g_array_append_val(candidate->unit.symbols, kept);
    }
    if (is_object && !names_file)
        candidate->sources = names_compiler(content);
}

struct link_candidate *candidate_new(struct build_object *object, GStringChunk *strings)
{
    struct link_candidate *candidate = g_new0(struct link_candidate, 1);
    candidate->object = object;
    candidate->unit.symbols = ARRAY_OF(struct link_symbol);
    candidate->unit.owner = object->elf_kind == ELF_LINKED ? NULL : candidate;
    if (object->elf_kind)
        read_file_symbols(candidate, strings);
    else
        candidate->sources = object->format == FORMAT_BITCODE || is_source_name(object->path);
    return candidate;
}

void candidate_free(struct link_candidate *candidate)
{
    object_free(candidate->object);
    g_array_unref(candidate->unit.symbols);
    g_clear_pointer(&candidate->modules, g_array_unref);
    g_free(candidate);
}

static enum link_role role_in_module(const struct symbol_record *symbol)
{
    if (record_strength(symbol) < STRENGTH_LINKONCE)
        return ROLE_NEEDED;
    if (symbol->linkage == LINKAGE_COMMON)
        return ROLE_COMMON;
    return symbol->linkage == LINKAGE_EXTERNAL ? ROLE_STRONG : ROLE_WEAK;
}

static void read_module_symbols(struct db *reader, gint64 module, struct link_unit *unit,
                                GStringChunk *strings)
{
    struct pack pack;
    g_autoptr(GBytes) bytes = module_pack(reader, module, FACTS_SYMBOLS, &pack);
    EACH_PACKED(struct symbol_record, symbol, &pack, SYMBOL_RECORDS) {
        const char *name = pack_text(&pack, symbol->name);
        if (!name || symbol->linkage == LINKAGE_INTERNAL || symbol->linkage == LINKAGE_EXTERN_WEAK)
            continue;
        /* "\1" starts a name that asm() gave. */
        struct link_symbol kept = {g_string_chunk_insert(strings, name + (*name == '\1')),
                                   role_in_module(symbol),
                                   .is_function = symbol->kind != SYMBOL_VARIABLE};
        g_array_append_val(unit->symbols, kept);
    }
}

/* Assembly has debug info too, but no types. */
static bool can_be_module(const struct link_candidate *candidate)
{
    return object_has_bitcode(candidate->object) ||
           (candidate->sources && object_has_dwarf(candidate->object));
}

static bool add_unknown_objects(struct ingest *ingest, const GPtrArray *candidates,
                                const struct job *job, GError **error)
{
    g_autoptr(GPtrArray) inputs = inputs_new();
    g_autoptr(ingest_report) report = ingest_report_new();
    struct db *reader = store_read_begin(ingest->store, error);
    if (!reader)
        return false;
    EACH_POINTER(struct link_candidate, candidate, candidates) {
        const struct build_object *object = candidate->object;
        candidate->modules = object_known_modules(reader, object);
        if (!candidate->modules->len && can_be_module(candidate) &&
            g_utf8_validate(object->path, -1, NULL))
            inputs_add(inputs, object->path);
    }
    return store_read_finish(ingest->store, reader, error) &&
           batch_run(ingest, inputs, job, report, error);
}

bool candidates_identify(struct ingest *ingest, const GPtrArray *candidates, GStringChunk *strings,
                         const struct job *job, GError **error)
{
    if (!candidates->len)
        return true;
    struct db *reader = add_unknown_objects(ingest, candidates, job, error)
                            ? store_read_begin(ingest->store, error)
                            : NULL;
    if (!reader)
        return false;
    EACH_POINTER(struct link_candidate, candidate, candidates) {
        const struct build_object *object = candidate->object;
        struct module own = {0};
        if (!candidate->modules->len && (!object->file || can_be_module(candidate)))
            module_by_path(reader, object->path, strings, &own);
        if (!candidate->modules->len)
            g_array_append_val(candidate->modules, own.id);
        EACH(const gint64, module, candidate->modules)
            if (*module && !candidate->unit.is_native)
                read_module_symbols(reader, *module, &candidate->unit, strings);
    }
    return store_read_finish(ingest->store, reader, error);
}

static guint count_modules(const struct link_candidate *candidate)
{
    guint count = 0;
    EACH(const gint64, module, candidate->modules)
        count += *module != 0;
    return count;
}

bool candidate_lacks_module(const struct link_candidate *candidate)
{
    return count_modules(candidate) < candidate->modules->len;
}

bool candidate_lacks_source(const struct link_candidate *candidate)
{
    return candidate_lacks_module(candidate) && count_modules(candidate) < candidate->sources;
}
