/* common/graphviz.h: lays out a graph with Graphviz. */
#ifndef TL_COMMON_GRAPHVIZ_H
#define TL_COMMON_GRAPHVIZ_H
#include <glib.h>

/* New: what the program `dot` on the PATH makes of a graph in DOT. */
char *graphviz_svg(const char *graph, GError **error);
#endif
