/* daemon/query/conflicts.h: the `conflicts` method. */
#ifndef TL_DAEMON_QUERY_CONFLICTS_H
#define TL_DAEMON_QUERY_CONFLICTS_H
#include "daemon/analysis/conflicts.h"
#include "daemon/query/request.h"

/* An entry maker for a struct conflict. */
cJSON *conflict_json(struct request *request, void *conflict);

cJSON *answer_conflicts(struct request *request, GError **error);
#endif
