/* worker/link/edit.h: changes a module so that LLVM's linker does what the build's linker did. */
#ifndef TL_WORKER_LINK_EDIT_H
#define TL_WORKER_LINK_EDIT_H
#include <llvm-c/Core.h>

#include "model/tasks.h"

/* Acts on the part's hints from FIRST_EDITING_HINT on, in their order. */
void edits_apply(LLVMModuleRef module, const struct link_part *part);
#endif
