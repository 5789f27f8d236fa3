/* Archives, and the objects in which bitcode may be embedded. What is found lies inside the input.
 */
#include <elf.h>
#include <sys/mman.h>

#include "common/each.h"
#include "common/io.h"
#include "tests/fuzz/fuzz.h"
#include "toolchain/archive.h"
#include "toolchain/object.h"

static void assert_inside(struct span part, struct span whole)
{
    guint64 offset = part.offset - whole.offset;
    g_assert(!part.size || (offset <= whole.size && part.size <= whole.size - offset));
}

static void check_object(struct span object)
{
    assert_inside(bitcode_in(object), object);
    g_autoptr(GStringChunk) strings = g_string_chunk_new(1024);
    g_autoptr(GArray) symbols = elf_symbols(object, SHT_SYMTAB, strings);
    g_autoptr(GPtrArray) libraries = elf_dynamic_names(object, DT_NEEDED, strings);
    g_assert(symbols->len <= object.size && libraries->len <= object.size);
}

int LLVMFuzzerTestOneInput(const char *data, size_t size)
{
    IO_AUTOCLOSE int fd = memfd_create("input", MFD_CLOEXEC);
    g_assert(io_write_all(fd, data, size));
    struct span file = {fd, 0, size};
    check_object(file);
    g_autoptr(GError) error = NULL;
    g_autoptr(GArray) members = archive_members(file, &error);
    g_assert(!members != !error);
    if (!members)
        return 0;
    EACH(const struct archive_member, member, members) {
        g_free(member_path("lib.a", member->name, member->occurrence));
        assert_inside(member->content, file);
        check_object(member->content);
    }
    return 0;
}
