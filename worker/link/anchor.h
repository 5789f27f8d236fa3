/* worker/link/anchor.h: keeps symbols alive while their module is linked.
 *
 * LLVM links an internal, linkonce or declared symbol only when something refers to it, and decides
 * that anew when runs are joined. An anchor is an appending array that refers to those which a link
 * of one module after another would have kept, or which a slice starts from. */
#ifndef TL_WORKER_LINK_ANCHOR_H
#define TL_WORKER_LINK_ANCHOR_H
#include <llvm-c/Core.h>

#include "model/tasks.h"

#define ANCHOR_PREFIX "typelink."

/* Acts on the module's struct link_hint. Only a module `in_run` needs offers and pins. */
void anchors_add(LLVMModuleRef module, const GArray *hints, bool in_run);

/* For a run about to meet all the modules before it, which will take what they need. */
void anchors_withdraw_offers(LLVMModuleRef run);

/* New: the definitions that had this hint. It removes their anchor. */
GPtrArray *anchors_take(LLVMModuleRef program, enum hint hint);
#endif
