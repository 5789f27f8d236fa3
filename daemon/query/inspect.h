/* daemon/query/inspect.h: the methods of the inspect family that have files of their own. */
#ifndef TL_DAEMON_QUERY_INSPECT_H
#define TL_DAEMON_QUERY_INSPECT_H
#include "daemon/query/request.h"

cJSON *answer_verify(struct request *request, GError **error);
cJSON *answer_opcodes(struct request *request, GError **error);
#endif
