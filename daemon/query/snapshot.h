/* daemon/query/snapshot.h: the methods `snapshot`, `layouts` and `diff`. */
#ifndef TL_DAEMON_QUERY_SNAPSHOT_H
#define TL_DAEMON_QUERY_SNAPSHOT_H
#include "daemon/query/request.h"

cJSON *answer_snapshot(struct request *request, GError **error);
cJSON *answer_layouts(struct request *request, GError **error);
cJSON *answer_diff(struct request *request, GError **error);
#endif
