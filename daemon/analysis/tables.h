/* daemon/analysis/tables.h: the catalog as the tables that docs/sql.md promises. Columns may be
 * added at the end; none may be renamed or removed. */
#ifndef TL_DAEMON_ANALYSIS_TABLES_H
#define TL_DAEMON_ANALYSIS_TABLES_H
#include "daemon/catalog/catalog.h"
#include "store/console/table.h"

const struct table_source *catalog_tables(struct catalog *catalog);
#endif
