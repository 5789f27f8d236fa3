/* cc and lsp, which other programs run. */
#include "client/action.h"
#include "client/cc/launcher.h"
#include "client/lsp/server.h"

/* An editor's working directory says little, so only an index that was asked for overrides the
 * search from the workspace. */
static int run_lsp(struct session *session, const cJSON *params)
{
    return lsp_serve(session->named ? session->index : NULL, json_text(params, "program"));
}

const struct action tool_actions[] = {
    {"cc", .run = launcher_run},
    {"lsp", .run = run_lsp},
    {0},
};
