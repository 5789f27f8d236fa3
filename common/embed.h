/* common/embed.h: compiles a file of the source tree into the program. */
#ifndef TL_COMMON_EMBED_H
#define TL_COMMON_EMBED_H

/* Defines `const char name[]` as the text of `path`. The Makefile must name the dependency. */
#define EMBED_TEXT(name, path)                \
    __asm__(".pushsection .rodata\n"          \
            ".globl " #name "\n"              \
            ".hidden " #name "\n" #name ":\n" \
            ".incbin \"" path "\"\n"          \
            ".byte 0\n"                       \
            ".popsection\n");                 \
    extern const char name[]
#endif
