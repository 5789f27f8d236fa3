/* daemon/query/link.h: the methods of the link family, and the linked program for other methods. */
#ifndef TL_DAEMON_QUERY_LINK_H
#define TL_DAEMON_QUERY_LINK_H
#include "daemon/query/request.h"

/* linker_acquire() for the request's program. A failed link gets `duplicates` as its error data. */
struct linked *request_linked(struct request *request, GError **error);

cJSON *answer_symbols(struct request *request, GError **error);
cJSON *answer_program_set(struct request *request, GError **error);
cJSON *answer_program_list(struct request *request, GError **error);
cJSON *answer_program_remove(struct request *request, GError **error);
#endif
