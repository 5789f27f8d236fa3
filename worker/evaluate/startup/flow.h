/* worker/evaluate/startup/flow.h: where the paths from a branch meet again. */
#ifndef TL_WORKER_EVALUATE_STARTUP_FLOW_H
#define TL_WORKER_EVALUATE_STARTUP_FLOW_H
#include <glib.h>
#include <llvm-c/Core.h>
#include <stdbool.h>

/* Paths that never return, such as those to abort() or a throw, do not count. */
struct detour {
    LLVMBasicBlockRef join; /* the first block on every path; NULL when they return separately */
    GPtrArray *blocks;      /* those on the way */
};

/* Remembers the answers. */
struct flow;
struct flow *flow_new(void);
void flow_free(struct flow *flow);

bool flow_can_return(struct flow *flow, LLVMBasicBlockRef block);

/* What follows the block's terminator. */
const struct detour *flow_detour(struct flow *flow, LLVMBasicBlockRef block);
#endif
