/* worker/llvm/scan/ir_facts.h: writes the module's IR structs as shared records. A named struct
 * that no debug info describes also becomes a type of its own. */
#ifndef TL_WORKER_LLVM_SCAN_IR_FACTS_H
#define TL_WORKER_LLVM_SCAN_IR_FACTS_H
#include "worker/llvm/scan/scan.h"

void ir_facts_write(struct scan *scan);
#endif
