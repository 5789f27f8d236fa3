/* worker/link/anchor.h: keeps symbols alive while their module is linked in a group.
 *
 * LLVM links an internal, linkonce or declared symbol only when something refers to it, and decides
 * that anew at each level of a tree. An anchor is an appending array that refers to those which a
 * link of one module after another would have kept. */
#ifndef TL_WORKER_LINK_ANCHOR_H
#define TL_WORKER_LINK_ANCHOR_H
#include <llvm-c/Core.h>

#include "model/tasks.h"

/* Acts on the module's struct link_hint. */
void anchors_add(LLVMModuleRef module, const GArray *hints);

/* For a group about to meet all the modules before it, which will take what they need. */
void anchors_withdraw_offers(LLVMModuleRef group);

void anchors_remove(LLVMModuleRef program);
#endif
