#include "daemon/ir/operands.h"

#include <glib.h>
#include <llvm-c/Core.h>
#include <string.h>

/* These mirror llvm/IR/Metadata.h. A header lies just before its node, and before the header lie
 * either a few operands or a vector of many. */
struct node_header {
    size_t is_resizable : 1, is_large : 1, small_size : 4, small_count : 4;
    size_t : 54;
    unsigned unresolved;
};

struct operand_vector {
    const LLVMMetadataRef *first;
    guint32 count, capacity;
};

/* The characters follow it. */
struct string {
    guint64 metadata;
    const void *entry;
};

struct operands operands_of(LLVMMetadataRef node)
{
    const struct node_header *header = (const struct node_header *)node - 1;
    if (!header->is_large)
        return (struct operands){(const LLVMMetadataRef *)header - header->small_size,
                                 header->small_count};
    const struct operand_vector *vector = (const struct operand_vector *)header - 1;
    return (struct operands){vector->first, vector->count};
}

const char *text_of(LLVMMetadataRef string)
{
    return (const char *)((const struct string *)string + 1);
}

bool operands_match_the_api(void)
{
    static const char text[] = "a string";
    LLVMContextRef context = LLVMContextCreate();
    LLVMMetadataRef given[20] = {NULL, LLVMMDStringInContext2(context, text, strlen(text))};
    bool match = strcmp(text_of(given[1]), text) == 0;
    for (unsigned count = 2; count <= G_N_ELEMENTS(given); count += G_N_ELEMENTS(given) - 2) {
        struct operands found = operands_of(LLVMMDNodeInContext2(context, given, count));
        match =
            match && found.count == count && memcmp(found.first, given, count * sizeof *given) == 0;
    }
    LLVMContextDispose(context);
    return match;
}
