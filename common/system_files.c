#include "common/system_files.h"

#include "common/pattern.h"

bool file_is_system(const char *file)
{
    return word_matches(file, PATTERNS("/usr/include/*", "/usr/lib/*", "/usr/lib64/*",
                                       "/usr/local/include/*", "/usr/*-*/include/*", "*/lib/gcc/*",
                                       "*/lib/clang/*", "*/include/c++/*",
                                       "*/sysroot/usr/include/*", "/rustc/*"));
}

bool file_is_header(const char *file)
{
    return !word_matches(file, PATTERNS("*.[cCm]", "*.cc", "*.c[px+][px+]", "*.mm", "*.rs"));
}
