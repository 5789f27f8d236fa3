/* worker/link/slice.h: cuts a linked program down. `roots` and `assembled` hold the symbols with
 * those hints. */
#ifndef TL_WORKER_LINK_SLICE_H
#define TL_WORKER_LINK_SLICE_H
#include <llvm-c/Core.h>

#include "model/tasks.h"

/* Removes what neither list reaches. */
void program_slice(LLVMModuleRef program, const struct link_manner *manner, const GPtrArray *roots,
                   const GPtrArray *assembled);

/* Makes every definition internal but the roots, or without any `main`. */
void program_internalize(LLVMModuleRef program, const GPtrArray *roots, const GPtrArray *assembled);
#endif
