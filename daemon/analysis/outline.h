/* daemon/analysis/outline.h: makes the outline of a type. */
#ifndef TL_DAEMON_ANALYSIS_OUTLINE_H
#define TL_DAEMON_ANALYSIS_OUTLINE_H
#include "daemon/catalog/type.h"
#include "model/snapshot/outline.h"

/* New, with the catalog's strings: the layout of a defined type. No name in it holds a place in
 * the source, as "(lambda at a.h:3:9)" would. */
struct outline *type_outline(struct catalog *catalog, struct type *type);
#endif
