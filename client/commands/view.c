/* graph and report, and the hidden commands behind shell completion and the man pages. */
#include <stdio.h>

#include "client/action.h"
#include "client/install/complete.h"
#include "client/install/manual.h"
#include "common/error.h"

static int run_complete(G_GNUC_UNUSED struct session *session, const cJSON *params)
{
    print_completions(json_get(params, "words"));
    return EXIT_YES;
}

static int run_manual(G_GNUC_UNUSED struct session *session, const cJSON *params)
{
    g_autoptr(GError) error = NULL;
    if (manual_write(json_text(params, "folder"), &error))
        return EXIT_YES;
    say("%s", error->message);
    return EXIT_TROUBLE;
}

const struct action view_actions[] = {
    {"complete", .run = run_complete},
    {"manual", .run = run_manual},
    {0},
};
