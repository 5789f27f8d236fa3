/* toolchain/link_script.h: what a linker script says of a link's inputs. Reads no file. */
#ifndef TL_TOOLCHAIN_LINK_SCRIPT_H
#define TL_TOOLCHAIN_LINK_SCRIPT_H
#include <glib.h>

enum script_step_kind {
    SCRIPT_INPUT,          /* a file, or "-lNAME" */
    SCRIPT_OPTIONAL_INPUT, /* the same, inside AS_NEEDED */
    SCRIPT_GROUP_START,
    SCRIPT_GROUP_END,
    SCRIPT_INCLUDE,
    SCRIPT_FOLDER,
    SCRIPT_ENTRY,
    SCRIPT_EXTERN,
    SCRIPT_DEFINES, /* a symbol that it assigns, outside PROVIDE */
    SCRIPT_NEEDS,   /* a symbol in the value of such an assignment */
};

struct script_step {
    enum script_step_kind kind;
    const char *word;
};

/* New: the struct script_step of `text`, in order. Their words are copied into `strings`. */
GArray *link_script_parse(const char *text, GStringChunk *strings);
#endif
