/* worker/link/owners.h: which module each part of a linked program came from, so that it can be
 * taken out again.
 *
 * Marks carry that through LLVM's linker and through files. Each definition has its module's number
 * as metadata. Each list that a link appends to gets a last entry with that number: arrays such as
 * llvm.global_ctors, named metadata such as llvm.dbg.cu, and the lines of assembly. */
#ifndef TL_WORKER_LINK_OWNERS_H
#define TL_WORKER_LINK_OWNERS_H
#include <llvm-c/Core.h>

#include "model/tasks.h"

/* Marks a module that is about to be linked. */
void owners_mark(LLVMModuleRef module, const char *path);

/* `order` holds a struct text_item for the path of each module, in link order. */
struct owners *owners_new(LLVMModuleRef program, const GArray *order);

/* Takes the marks out of the program, and puts its lists in link order. */
void owners_settle(struct owners *owners);

/* Whether a module, not yet marked, has the module flags that the one at `path` had. */
bool owners_know_flags(const struct owners *owners, LLVMModuleRef module, const char *path);

/* Takes out all that came from these struct link_part. Adds the new names of the symbols that they
 * defined and others still use. False if something of theirs cannot go. */
bool owners_withdraw(struct owners *owners, const GArray *parts, GPtrArray *missed);
#endif
