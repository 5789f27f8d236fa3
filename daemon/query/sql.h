/* daemon/query/sql.h: the `sql` method. */
#ifndef TL_DAEMON_QUERY_SQL_H
#define TL_DAEMON_QUERY_SQL_H
#include "daemon/query/request.h"

cJSON *answer_sql(struct request *request, GError **error);
#endif
