/* daemon/query/show.h: the method `show`. */
#ifndef TL_DAEMON_QUERY_SHOW_H
#define TL_DAEMON_QUERY_SHOW_H
#include "daemon/query/request.h"

cJSON *answer_show(struct request *request, GError **error);
#endif
