#include "common/io.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/error.h"

bool io_read_all(int fd, void *bytes, size_t length)
{
    for (size_t done = 0; done < length;) {
        ssize_t count = TEMP_FAILURE_RETRY(read(fd, (char *)bytes + done, length - done));
        if (count == 0)
            errno = EPIPE;
        if (count <= 0)
            return false;
        done += count;
    }
    return true;
}

bool io_read_to_end(int fd, GString *text)
{
    char bytes[1 << 14];
    ssize_t count;
    while ((count = TEMP_FAILURE_RETRY(read(fd, bytes, sizeof bytes))) > 0)
        g_string_append_len(text, bytes, count);
    return count == 0;
}

bool io_write_all(int fd, const void *bytes, size_t length)
{
    for (size_t done = 0; done < length;) {
        ssize_t count = TEMP_FAILURE_RETRY(write(fd, (const char *)bytes + done, length - done));
        if (count < 0)
            return false;
        done += count;
    }
    return true;
}

void io_close(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

bool io_replace_file(const char *path, const void *bytes, size_t length, GError **error)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        IO_AUTOCLOSE int fd = open(path, O_WRONLY | O_CLOEXEC);
        return (fd >= 0 && io_write_all(fd, bytes, length)) ||
               fail_errno(error, ERROR_STORAGE, "cannot write %s", path);
    }
    g_autoptr(GError) cause = NULL;
    return g_file_set_contents_full(path, bytes, length, G_FILE_SET_CONTENTS_CONSISTENT, 0666,
                                    &cause) ||
           fail(error, ERROR_STORAGE, "cannot write %s: %s", path, cause->message);
}
