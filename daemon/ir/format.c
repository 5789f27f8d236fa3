#include "daemon/ir/format.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "common/error.h"
#include "common/io.h"
#include "common/limits.h"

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
    return size && !memchr(start, 0, MIN(size, TEXT_SAMPLE)) ? FORMAT_TEXT : FORMAT_OTHER;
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

GBytes *ir_read_input(const char *path, GError **error)
{
    g_autoptr(GBytes) bytes = read_file(path, error);
    if (!bytes)
        return NULL;
    switch (ir_format_of(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes))) {
    case FORMAT_OBJECT:
        fail(error, ERROR_INPUT,
             "it is native code without bitcode; compile with clang -g and -emit-llvm or -flto");
        return NULL;
    case FORMAT_OTHER:
        fail(error, ERROR_INPUT,
             "it is neither LLVM bitcode nor text IR; compile with clang -g -emit-llvm -c");
        return NULL;
    default:
        return g_steal_pointer(&bytes);
    }
}
