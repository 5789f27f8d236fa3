/* worker/llvm/scan/type_facts.h: writes the module's source types and typedefs as shared records.
 */
#ifndef TL_WORKER_LLVM_SCAN_TYPE_FACTS_H
#define TL_WORKER_LLVM_SCAN_TYPE_FACTS_H
#include "worker/llvm/scan/scan.h"

void type_facts_write(struct scan *scan);

/* Makes the module hold the definition of `type` at this place; `file` may be NULL. */
void type_facts_define(struct scan *scan, hash_id type, const struct source_file *file,
                       unsigned line);
#endif
