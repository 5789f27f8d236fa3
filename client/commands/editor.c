/* lsp. */
#include <string.h>

#include "client/action.h"
#include "client/lsp/server.h"

/* An editor's working directory says little, so only an index that was asked for overrides the
 * search from the workspace. */
static bool is_named(const struct session *chosen)
{
    const char *variable = g_getenv("TYPELINK_INDEX");
    g_autoptr(session) usual = session_new(NULL, false);
    return (variable && *variable) || strcmp(chosen->index, usual->index) != 0;
}

static int run_lsp(struct session *session, const cJSON *params)
{
    return lsp_serve(is_named(session) ? session->index : NULL, json_text(params, "program"));
}

const struct action editor_actions[] = {
    {"lsp", .run = run_lsp},
    {0},
};
