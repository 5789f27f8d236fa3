/* toolchain/bitstream.h: what the outer blocks of a bitcode file tell, read without LLVM. */
#ifndef TL_TOOLCHAIN_BITSTREAM_H
#define TL_TOOLCHAIN_BITSTREAM_H
#include <glib.h>
#include <stdbool.h>

struct bitstream_outline {
    char producer[64]; /* such as "LLVM22.1.8"; empty when it cannot be read */
    unsigned modules;
    bool cut_short;
    const char *names; /* the symbols' names, run together; it points into the input */
    size_t names_size;
};

/* Accepts any bytes. */
struct bitstream_outline bitstream_outline(GBytes *bitcode);
#endif
