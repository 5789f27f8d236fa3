/* model/graph/template_name.h: the name of a template's instance, made from its arguments. */
#ifndef TL_MODEL_GRAPH_TEMPLATE_NAME_H
#define TL_MODEL_GRAPH_TEMPLATE_NAME_H
#include "model/graph/graph.h"

/* New: "Cell<const char *, 4UL>" for the record "Cell", exactly as clang writes it in debug info.
 * The records and enums in the arguments must have their names. */
char *template_name(const struct type_node *type);
#endif
