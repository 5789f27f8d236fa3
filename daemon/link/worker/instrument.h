/* daemon/link/worker/instrument.h: a call to a hook at the start of functions. */
#ifndef TL_DAEMON_LINK_WORKER_INSTRUMENT_H
#define TL_DAEMON_LINK_WORKER_INSTRUMENT_H
#include "daemon/ir/context.h"

struct instrumented {
    guint functions;
    bool hook_defined;
};

/* Makes functions begin with `hook(their symbol)`: those in `targets`, an array of TARGET_FORMAT,
 * or with NULL all. Leaves out naked functions, the hook and what it calls. Fails with ERROR_LINK
 * when the program has something else of the hook's name. */
bool instrument_entries(LLVMModuleRef program, const char *hook, GVariant *targets,
                        struct instrumented *done, GError **error);
#endif
