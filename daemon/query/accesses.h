/* daemon/query/accesses.h: the method `accesses`. */
#ifndef TL_DAEMON_QUERY_ACCESSES_H
#define TL_DAEMON_QUERY_ACCESSES_H
#include "daemon/query/request.h"

#define HOW_TO_BE_EXACT                                                             \
    "for an exact answer, build with 'typelink cc', or with -g and -O0 or -Xclang " \
    "-disable-llvm-passes"

cJSON *answer_accesses(struct request *request, GError **error);
#endif
