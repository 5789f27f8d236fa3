#include "client/scratch.h"

#include <sys/wait.h>
#include <unistd.h>

#include "common/io.h"
#include "common/path.h"

#define JANITOR "trap '' HUP INT QUIT TERM; read -r _; \"$0\" --index \"$1\" stop; rm -rf \"$1\""

struct scratch_index *scratch_index_new(GError **error)
{
    g_autofree char *folder = g_dir_make_tmp("typelink-scratch-XXXXXX", error),
                    *client = path_beside_program("typelink");
    const char *arguments[] = {"/bin/sh", "-c", JANITOR, client, folder, NULL};
    struct scratch_index made = {0};
    if (!folder)
        return NULL;
    if (!g_spawn_async_with_pipes(NULL, (char **)arguments, NULL,
                                  G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL |
                                      G_SPAWN_STDERR_TO_DEV_NULL,
                                  NULL, NULL, &made.janitor, &made.lifeline, NULL, NULL, error)) {
        rmdir(folder);
        return NULL;
    }
    made.session = session_new(folder, false);
    return g_memdup2(&made, sizeof made);
}

void scratch_index_free(struct scratch_index *scratch)
{
    session_free(scratch->session);
    io_close(&scratch->lifeline);
    TEMP_FAILURE_RETRY(waitpid(scratch->janitor, NULL, 0));
    g_free(scratch);
}
