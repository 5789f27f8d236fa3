/* The command of a link without the launcher is unknown, so its output must tell what happened:
 *
 *     strip app, or a checksum patched in    the same code or build id    the record holds
 *     vi a.c; make CC=gcc                    the same units               it holds, after a refresh
 *     rm a.c; make CC=gcc                    other units                  foreign
 *     make CC=gcc LDFLAGS=-Wl,--wrap=f       other code, and no edit      foreign
 *
 * A linker copies each object's STT_FILE symbol, which names the unit. */
#include "daemon/ingest/link_product.h"

#include <elf.h>

#include "common/each.h"
#include "common/io.h"
#include "daemon/ingest/product.h"
#include "toolchain/object.h"

/* 0 once it is stripped. */
static hash_id units_of(struct span file)
{
    g_autoptr(GStringChunk) strings = g_string_chunk_new(1 << 16);
    g_autoptr(GArray) symbols = elf_symbols(file, SHT_SYMTAB, strings);
    hash_id hash = 0;
    EACH(const struct elf_symbol, symbol, symbols)
        if (symbol->type == STT_FILE)
            hash = id_add_text(hash, symbol->name);
    if (!hash)
        return 0;
    g_autoptr(GPtrArray) needed = elf_dynamic_names(file, DT_NEEDED, strings);
    EACH_POINTER(const char, name, needed)
        hash = id_add_text(hash, name);
    return hash;
}

static hash_id build_id_of(const char *output)
{
    g_autoptr(build_object) object = object_at(output);
    IO_AUTOCLOSE int fd;
    struct span note = elf_section(object_open(object, &fd), ".note.gnu.build-id");
    return note.size ? span_hash(note) : 0;
}

struct link_product link_product_observe(const char *output)
{
    g_autoptr(build_object) object = object_at(output);
    if (object->format == FORMAT_TEXT) /* a script has taken its place */
        return (struct link_product){0};
    IO_AUTOCLOSE int fd;
    return (struct link_product){product_observe(output, true), build_id_of(output),
                                 units_of(object_open(object, &fd))};
}

bool link_product_is_foreign(struct db *reader, const struct recorded_link *link,
                             const GArray *stale)
{
    struct link_product then = link_product_load(reader, link->program);
    if (!then.file.modified ||
        product_observe(link->output, false).modified == then.file.modified ||
        (then.build_id && build_id_of(link->output) == then.build_id))
        return false;
    struct link_product now = link_product_observe(link->output);
    if (!now.file.code) /* it is gone, or packed: a linker writes sections */
        return false;
    if (now.units && then.units && now.units != then.units)
        return true;
    bool is_patched = !now.build_id && now.file.born && now.file.born == then.file.born;
    if (now.file.code == then.file.code || is_patched)
        return false;
    g_autoptr(GArray) modules = program_module_set(reader, link->program);
    /* libtool links a library again to install it, and then puts the older file back. */
    bool is_explained = id_sets_meet(modules, stale) || !link_is_current(reader, link->program) ||
                        now.file.modified < then.file.modified;
    return !(is_explained && now.units && now.units == then.units);
}
