/* daemon/ir/operands.h: reads the operands and strings of metadata straight from LLVM's memory.
 *
 * This is the one place that goes around the C API. The API hands out an operand only inside a
 * wrapper, which it allocates, hashes and later frees, for each of thousands of nodes a module.
 * The layouts are those of the one major version that typelink builds with, and each worker checks
 * them against the API when it starts. */
#ifndef TL_DAEMON_IR_OPERANDS_H
#define TL_DAEMON_IR_OPERANDS_H
#include <llvm-c/Types.h>
#include <stdbool.h>

struct operands {
    const LLVMMetadataRef *first;
    unsigned count;
};

/* `node` must be an MDNode. The result holds until the node changes. */
struct operands operands_of(LLVMMetadataRef node);

/* `string` must be an MDString. Its text ends with a NUL, and lives as long as the context. */
const char *text_of(LLVMMetadataRef string);

bool operands_match_the_api(void);
#endif
