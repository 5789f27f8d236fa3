/* Archives, and the objects in which bitcode may be embedded. What is found lies inside the input.
 */
#include "daemon/ir/archive.h"
#include "common/each.h"
#include "daemon/ir/format.h"
#include "tests/fuzz/fuzz.h"

static void assert_inside(const void *part, size_t part_size, const void *whole, size_t size)
{
    size_t offset = (const char *)part - (const char *)whole;
    g_assert(offset <= size && part_size <= size - offset);
}

static void check_object(const void *bytes, size_t size)
{
    size_t bitcode_size;
    const guint8 *bitcode = ir_bitcode_in(bytes, size, &bitcode_size);
    if (bitcode)
        assert_inside(bitcode, bitcode_size, bytes, size);
}

int LLVMFuzzerTestOneInput(const char *data, size_t size)
{
    check_object(data, size);
    if (ir_format_of(data, size) != FORMAT_ARCHIVE)
        return 0;
    g_autoptr(GError) error = NULL;
    g_autoptr(GArray) members = archive_members(data, size, &error);
    g_assert(!members != !error);
    if (!members)
        return 0;
    EACH(const struct archive_member, member, members) {
        g_free(member_path("lib.a", member->name, member->occurrence));
        if (member->data) {
            assert_inside(member->data, member->size, data, size);
            check_object(member->data, member->size);
        }
    }
    return 0;
}
