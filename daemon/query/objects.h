/* daemon/query/objects.h: the JSON objects that several methods return. */
#ifndef TL_DAEMON_QUERY_OBJECTS_H
#define TL_DAEMON_QUERY_OBJECTS_H
#include "daemon/catalog/layout.h"
#include "daemon/query/request.h"

/* null when the location is not known. */
cJSON *location_json(struct location location);

/* These two are entry makers for a struct type. */
cJSON *type_json(struct request *request, void *type);
cJSON *type_json_with_layout(struct request *request, void *type);

cJSON *member_json(struct request *request, const struct member *member);

/* An array of Type objects. */
cJSON *types_json(struct request *request, const GPtrArray *types);

cJSON *report_json(const struct ingest_report *report);
#endif
