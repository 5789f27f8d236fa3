/* worker/llvm/scan/spelling.h: a source type as C writes it. */
#ifndef TL_WORKER_LLVM_SCAN_SPELLING_H
#define TL_WORKER_LLVM_SCAN_SPELLING_H
#include "worker/llvm/scan/source.h"

/* Appends what stands before and after a declared name: "int (*" and ")[4]". The spelling is the
 * same from C and from C++. `resolve` replaces each typedef with what it stands for. */
void spell_type(struct scan *scan, struct source_type *type, bool resolve, GString *before,
                GString *after);
#endif
