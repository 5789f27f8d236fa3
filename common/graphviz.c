#include "common/graphviz.h"

#include <string.h>
#include <unistd.h>

#include "common/error.h"
#include "common/io.h"

char *graphviz_svg(const char *graph, GError **error)
{
    g_autofree char *program = g_find_program_in_path("dot"), *input = NULL;
    if (!program) {
        fail(error, ERROR_INTERNAL,
             "drawing a graph as SVG needs Graphviz, but its program 'dot' is not on the PATH; "
             "install the package graphviz, or use --format dot or mermaid");
        return NULL;
    }
    IO_AUTOCLOSE int fd = g_file_open_tmp("typelink-XXXXXX.dot", &input, error);
    if (fd < 0)
        return NULL;
    g_autofree char *svg = NULL, *complaint = NULL;
    int status;
    bool ran = (io_write_all(fd, graph, strlen(graph)) ||
                fail_errno(error, ERROR_STORAGE, "cannot write %s", input)) &&
               g_spawn_sync(NULL, (char *[]){program, "-Tsvg", input, NULL}, NULL, 0, NULL, NULL,
                            &svg, &complaint, &status, error);
    unlink(input);
    if (ran && status != 0)
        ran =
            fail(error, ERROR_INTERNAL, "Graphviz's %s failed: %s", program, g_strchomp(complaint));
    return ran ? g_steal_pointer(&svg) : NULL;
}
