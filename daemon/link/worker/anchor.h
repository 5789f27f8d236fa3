/* daemon/link/worker/anchor.h: keeps symbols alive while their module is linked in a group.
 *
 * LLVM links an internal, linkonce or declared symbol only when something refers to it, and decides
 * that anew at each level of a tree. An anchor is an appending array that refers to those which a
 * link of one module after another would have kept. */
#ifndef TL_DAEMON_LINK_WORKER_ANCHOR_H
#define TL_DAEMON_LINK_WORKER_ANCHOR_H
#include "daemon/link/worker/piece.h"

/* The function, variable, alias or ifunc of this name, or NULL. */
LLVMValueRef find_symbol(LLVMModuleRef module, const char *name);

/* Acts on the piece's hints. */
void anchors_add(const struct piece *piece);

/* For a group about to meet all the modules before it, which will take what they need. */
void anchors_withdraw_offers(LLVMModuleRef group);

void anchors_remove(LLVMModuleRef program);
#endif
