/* client/ingest_report.h: prints what an ingest did. */
#ifndef TL_CLIENT_INGEST_REPORT_H
#define TL_CLIENT_INGEST_REPORT_H
#include "common/json.h"

void print_ingest_report(const cJSON *result, const cJSON *params);
bool has_refusals(const cJSON *result);
#endif
