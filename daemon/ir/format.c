#include "daemon/ir/format.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "common/each.h"
#include "common/error.h"
#include "common/io.h"
#include "common/limits.h"
#include "daemon/ir/archive.h"
#include "daemon/ir/elf.h"

enum { TEXT_SAMPLE = 512 };

static bool starts_with(const void *start, size_t size, const char *magic)
{
    return size >= strlen(magic) && memcmp(start, magic, strlen(magic)) == 0;
}

enum ir_format ir_format_of(const void *start, size_t size)
{
    if (starts_with(start, size, "BC\xC0\xDE") || starts_with(start, size, "\xDE\xC0\x17\x0B"))
        return FORMAT_BITCODE;
    if (starts_with(start, size, "\177ELF"))
        return FORMAT_OBJECT;
    if (starts_with(start, size, ARCHIVE_MAGIC) || starts_with(start, size, THIN_ARCHIVE_MAGIC))
        return FORMAT_ARCHIVE;
    return size && !memchr(start, 0, MIN(size, TEXT_SAMPLE)) ? FORMAT_TEXT : FORMAT_OTHER;
}

const guint8 *ir_bitcode_in(const void *bytes, size_t size, size_t *bitcode_size)
{
    /* -fembed-bitcode and rustc fill the first, -ffat-lto-objects the second. */
    static const char *const sections[] = {".llvmbc", ".llvm.lto"};
    *bitcode_size = size;
    if (ir_format_of(bytes, size) == FORMAT_BITCODE)
        return bytes;
    for (size_t i = 0; i < G_N_ELEMENTS(sections) && elf_kind_of(bytes, size) == ELF_OBJECT; i++) {
        const guint8 *content = elf_section(bytes, size, sections[i], bitcode_size);
        if (content && ir_format_of(content, *bitcode_size) == FORMAT_BITCODE)
            return content;
    }
    return NULL;
}

char *ir_input_file(const char *path)
{
    if (g_str_has_suffix(path, ")") && !g_file_test(path, G_FILE_TEST_EXISTS)) {
        for (const char *open = path; (open = strchr(open, '(')); open++) {
            g_autofree char *file = g_strndup(path, open - path);
            if (g_file_test(file, G_FILE_TEST_IS_REGULAR))
                return g_steal_pointer(&file);
        }
    }
    return g_strdup(path);
}

/* Read, not mapped: a build may truncate the file meanwhile. */
static GBytes *read_file(const char *path, GError **error)
{
    IO_AUTOCLOSE int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0) {
        fail_errno(error, ERROR_INPUT, "cannot open it");
    } else if (!S_ISREG(status.st_mode)) {
        fail(error, ERROR_INPUT, "it is not a regular file");
    } else if (status.st_size == 0) {
        fail(error, ERROR_INPUT, "the file is empty; rebuild it");
    } else if (status.st_size > limit(LIMIT_MODULE_MB) * MEGABYTE) {
        limit_exceeded(LIMIT_MODULE_MB, error);
    } else {
        g_autofree char *data = g_malloc(status.st_size);
        if (io_read_all(fd, data, status.st_size))
            return g_bytes_new_take(g_steal_pointer(&data), status.st_size);
        fail_errno(error, ERROR_INPUT, "cannot read it");
    }
    return NULL;
}

/* Mapped, since an archive is opened once for each of its members. */
static GBytes *read_member(const char *archive, const char *path, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(GMappedFile) file = g_mapped_file_new(archive, false, &cause);
    g_autoptr(GArray) members = file ? archive_members(g_mapped_file_get_contents(file),
                                                       g_mapped_file_get_length(file), &cause)
                                     : NULL;
    if (!members) {
        fail(error, ERROR_INPUT, "cannot read %s: %s", archive, cause->message);
        return NULL;
    }
    EACH(const struct archive_member, member, members) {
        g_autofree char *candidate = member_path(archive, member->name, member->occurrence);
        if (!member->data || strcmp(candidate, path) != 0)
            continue;
        if (member->size <= (guint64)limit(LIMIT_MODULE_MB) * MEGABYTE)
            return g_bytes_new(member->data, member->size);
        limit_exceeded(LIMIT_MODULE_MB, error);
        return NULL;
    }
    fail(error, ERROR_INPUT, "the archive has no such member");
    return NULL;
}

static const char *why_unusable(const void *data, size_t size)
{
    if (elf_kind_of(data, size) == ELF_LINKED)
        return "it is linked native code, without bitcode of one module; add its objects, or "
               "build it through 'typelink cc'";
    switch (ir_format_of(data, size)) {
    case FORMAT_OBJECT:
        return "it is native code without bitcode; compile with clang -g and -emit-llvm or -flto, "
               "or through 'typelink cc'";
    case FORMAT_ARCHIVE:
        return "it is an archive, not one module";
    default:
        return "it is neither LLVM bitcode nor text IR; compile with clang -g -emit-llvm -c";
    }
}

GBytes *ir_read_input(const char *path, GError **error)
{
    g_autofree char *file = ir_input_file(path);
    g_autoptr(GBytes) bytes =
        strcmp(file, path) == 0 ? read_file(path, error) : read_member(file, path, error);
    if (!bytes)
        return NULL;
    size_t size, bitcode_size;
    const void *data = g_bytes_get_data(bytes, &size);
    const guint8 *bitcode = ir_bitcode_in(data, size, &bitcode_size);
    enum ir_format format = ir_format_of(data, size);
    if (format == FORMAT_BITCODE || format == FORMAT_TEXT)
        return g_steal_pointer(&bytes);
    if (bitcode)
        return g_bytes_new(bitcode, bitcode_size); /* a copy is aligned */
    fail(error, ERROR_INPUT, "%s", why_unusable(data, size));
    return NULL;
}
