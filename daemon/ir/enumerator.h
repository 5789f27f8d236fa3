/* daemon/ir/enumerator.h: the values of enumerators, for which the C API has no getter. */
#ifndef TL_DAEMON_IR_ENUMERATOR_H
#define TL_DAEMON_IR_ENUMERATOR_H
#include "daemon/ir/debug.h"

/* Remembers values across modules, as guesses that are checked each time. */
struct enumerator_memory;
struct enumerator_memory *enumerator_memory_new(void);
void enumerator_memory_free(struct enumerator_memory *memory);

/* The value in decimal. It lives as long as `memory`. `builder` belongs to the context. */
const char *enumerator_value(struct enumerator_memory *memory, LLVMContextRef context,
                             LLVMDIBuilderRef builder, di_node enumerator, const char *name,
                             unsigned enum_bits);
#endif
